"""Writes binaries, so that tests need no toolkit and can have any field say anything."""

import struct

PTX, CUBIN, LTO_IR, CONCATENATED = 1, 2, 8, 256
LZ4, ZSTD, ARCH_SPECIFIC = 1 << 13, 1 << 15, 1 << 20


def padded(data):
    return data + bytes(8 - len(data) % 8)


def entry(text="", sm=75, source="dir/k.cu", options="", kind=PTX, flags=0, key=0, unpacked=0):
    data = text.encode() if isinstance(text, str) else text
    name, words, payload = padded(source.encode()), padded(options.encode()), padded(data)
    at = 64 + len(name)
    sizes = (at + 8 + len(words), len(payload), len(data) if unpacked else 0)
    header = struct.pack("<HHIQIIIIIIQQQ", kind, 0x101, *sizes, at, 0, sm, 64, len(source), flags, key, unpacked)
    return header + name + struct.pack("<II", at + 8, len(options)) + words + payload


def fatbin(*entries, version=1):
    return struct.pack("<IHHQ", 0xBA55ED50, version, 16, sum(map(len, entries))) + b"".join(entries)


def elf(*fatbins, section=".nv_fatbin"):
    data, names = b"".join(fatbins), padded(b"\0" + section.encode())
    fields = (1, 62, 1, 0, 0, 64 + len(data) + len(names), 0, 64, 0, 0, 64, 3, 2)
    header = struct.pack("<16sHHIQQQIHHHHHH", b"\x7fELF\2\1\1", *fields)
    sections = ((0, 0, 0, 0), (1, 1, 64, len(data)), (0, 3, 64 + len(data), len(names)))
    return header + data + names + b"".join(struct.pack("<II16xQQ24x", *each) for each in sections)


def archive(members, thin=False):
    result = b"!<thin>\n" if thin else b"!<arch>\n"
    for name, data in members.items():
        result += f"{name:48}{len(data):<10}`\n".encode() + (b"" if thin else data + b"\n" * (len(data) % 2))
    return result
