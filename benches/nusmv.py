"""Stands in for `NuSMV [-dynamic] -source SCRIPT MODEL`, on the NuSMV library inside pynusmv.

`install-peers` runs this with Python 3.6, the last that pynusmv has a wheel for.
"""

import argparse
import ctypes
import os

from pynusmv_lower_interface.nusmv.cinit import cinit
from pynusmv_lower_interface.nusmv.cmd import cmd
from pynusmv_lower_interface.nusmv.opt import opt


def main() -> int:
    parser = argparse.ArgumentParser(prog="NuSMV", description="NuSMV 2.5.4 in pynusmv")
    parser.add_argument("-dynamic", action="store_true", help="reorder variables dynamically")
    parser.add_argument("-source", required=True, help="a file of NuSMV commands")
    parser.add_argument("model")
    arguments = parser.parse_args()
    with open(arguments.source) as script:
        commands = [line.strip() for line in script if line.strip() not in ("", "quit")]
    if arguments.dynamic:
        commands.insert(0, "set dynamic_reorder")
    commands.insert(0, 'set input_file "{}"'.format(arguments.model))

    cinit.NuSMVCore_init_data()
    cinit.NuSMVCore_init(None, 0)
    opt.init_options_cmd()
    cinit.NuSMVCore_init_cmd_options()
    return int(any(cmd.Cmd_SecureCommandExecute(command) != 0 for command in commands))


if __name__ == "__main__":
    status = main()
    # NuSMV prints through C's buffers, and freeing its diagrams would only cost time.
    ctypes.CDLL(None).fflush(None)
    os._exit(status)
