"""no_reader.py COMMAND...: checks that COMMAND dies of SIGPIPE, silently, if its output's reader has gone."""

import os
import signal
import subprocess
import sys

reader, writer = os.pipe()
os.close(reader)
result = subprocess.run(sys.argv[1:], stdout=writer, stderr=subprocess.PIPE)
assert (result.returncode, result.stderr) == (-signal.SIGPIPE, b""), result
