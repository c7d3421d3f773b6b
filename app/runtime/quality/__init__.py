"""How good an answer is: what a judge makes of it, in an eval or in a live chat."""
