"""A system call filter for what namespaces and rlimits leave open."""

import errno
import struct

# The kernel's name for each architecture, and its column in DENIED.
ARCHITECTURES = {"x86_64": (0xC000003E, 0), "aarch64": (0xC00000B7, 1)}
DENIED = {
    # Some families, such as vsock, ignore network namespaces; io_uring opens sockets too.
    "socket": (41, 198),
    "io_uring_setup": (425, 425),
    # The user's keyring is inherited.
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    # Memory held this way is counted against no process.
    "memfd_create": (319, 279),
    "memfd_secret": (447, 447),
    "shmget": (29, 194),
    "semget": (64, 190),
    "msgget": (68, 186),
}
X32_CALLS = 0x40000000
LOAD, IF_EQUAL, IF_AT_LEAST, RETURN = 0x20, 0x15, 0x35, 0x06
CALL_OFFSET, ARCHITECTURE_OFFSET = 0, 4
ALLOW, REFUSE = 0x7FFF0000, 0x00050000 | errno.EPERM


def program(machine: str) -> bytes:
    """Classic BPF; an instruction is (operation, skip if true, skip if false, operand)."""
    architecture, column = ARCHITECTURES[machine]
    refuse = (RETURN, 0, 0, REFUSE)
    steps = [(LOAD, 0, 0, ARCHITECTURE_OFFSET), (IF_EQUAL, 1, 0, architecture), refuse]
    steps += [(LOAD, 0, 0, CALL_OFFSET), (IF_AT_LEAST, 0, 1, X32_CALLS), refuse]
    for numbers in DENIED.values():
        steps += [(IF_EQUAL, 0, 1, numbers[column]), refuse]
    steps.append((RETURN, 0, 0, ALLOW))
    return b"".join(struct.pack("=HBBI", *step) for step in steps)
