// Names the binary files that people take for LLVM IR.
#pragma once

#include <irrewrite/support/llvm.h>

#include <llvm/ADT/StringSwitch.h>
#include <llvm/BinaryFormat/Magic.h>

namespace irrewrite::detail::tools {

/// The formats that llvm::identify_magic knows in all of LLVM 16 to 22.
inline StringRef objectFormatOf(StringRef bytes) {
  using Magic = llvm::file_magic;
  Magic magic = llvm::identify_magic(bytes);
  if (magic >= Magic::elf && magic <= Magic::elf_core)
    return "an ELF file";
  if (magic >= Magic::macho_object && magic <= Magic::macho_file_set)
    return "a Mach-O file";
  switch (magic) {
  case Magic::archive:
    return "an archive";
  case Magic::coff_object:
    // LLVM takes whatever starts with zeros for an object of no particular machine.
    return bytes.starts_with(StringRef("\0\0\0", 3)) ? "" : "a COFF file";
  case Magic::coff_cl_gl_object:
  case Magic::coff_import_library:
    return "a COFF file";
  case Magic::pecoff_executable:
    return "a PE/COFF executable";
  case Magic::xcoff_object_32:
  case Magic::xcoff_object_64:
    return "an XCOFF file";
  case Magic::goff_object:
    return "a GOFF file";
  case Magic::wasm_object:
    return "a WebAssembly file";
  case Magic::cuda_fatbinary:
    return "a CUDA fat binary";
  case Magic::offload_binary:
    return "an offload binary";
  case Magic::dxcontainer_object:
    return "a DirectX container";
  default:
    return "";
  }
}

inline StringRef otherFormatOf(StringRef bytes) {
  return llvm::StringSwitch<StringRef>(bytes)
      .StartsWith("\x03\x02\x23\x07", "a SPIR-V binary")
      .StartsWith("\x07\x23\x02\x03", "a SPIR-V binary")
      .StartsWith("MTLB", "a Metal library")
      .StartsWith("__CLANG_OFFLOAD_BUNDLE__", "a clang offload bundle")
      .StartsWith("CCOB", "a compressed clang offload bundle")
      .StartsWith("CPCH", "a clang precompiled header or module")
      .StartsWith("ML\xEFR", "MLIR bytecode")
      .StartsWith("\x1F\x8B", "a file compressed with gzip")
      .StartsWith("BZh", "a file compressed with bzip2")
      .StartsWith("\xFD\x37zXZ", "a file compressed with xz")
      .StartsWith("\x28\xB5\x2F\xFD", "a file compressed with zstd")
      .StartsWith("\x04\x22\x4D\x18", "a file compressed with lz4")
      .StartsWith("PK\x03\x04", "a zip archive")
      .StartsWith("\xFF\xFE", "UTF-16 text")
      .StartsWith("\xFE\xFF", "UTF-16 text")
      .Default("");
}

/// Such as "an ELF file". It is empty for text.
inline StringRef binaryFormatOf(StringRef bytes) {
  if (StringRef format = objectFormatOf(bytes); !format.empty())
    return format;
  if (StringRef format = otherFormatOf(bytes); !format.empty())
    return format;
  if (bytes.substr(257, 5) == "ustar")
    return "a tar archive";
  auto isControl = [](unsigned char byte) { return byte < '\t' || (byte > '\r' && byte < ' '); };
  return llvm::any_of(bytes.take_front(256), isControl) ? "a binary file" : "";
}

} // namespace irrewrite::detail::tools
