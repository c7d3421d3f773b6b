"""One module or folder for each job, with its logic, its chat command and its activity."""
