"""`python -m tui_qlearn`"""

import sys

from tui_qlearn.python_version import describe_unsupported_python

if message := describe_unsupported_python():
    sys.exit(message)

from tui_qlearn.cli.main import main

main()
