import sys

if sys.version_info < (3, 8):  # noqa: UP036
    sys.exit("Troupe needs Python 3.8 or newer as env.python, and this is " + sys.version)

from troupe_host.process import main

main()
