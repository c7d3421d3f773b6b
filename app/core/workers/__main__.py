"""Does the job in the folder that is named, or else starts the forker."""

import sys

if __name__ == "__main__":
    if sys.argv[1:]:
        from .working import work_in

        work_in(sys.argv[1])
    else:
        from .forker import serve

        serve()
