"""`python -m om2rt`"""

import sys

from om2rt._cli import main

if __name__ == "__main__":
    sys.exit(main())
