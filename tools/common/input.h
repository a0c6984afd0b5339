// Reads and verifies one module.
#pragma once

#include "binary_files.h"

#include <irrewrite/ir/verify.h>
#include <irrewrite/support/compat.h>

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/SourceMgr.h>

namespace irrewrite::detail::tools {

struct Input {
  std::unique_ptr<llvm::MemoryBuffer> bytes; ///< Kept only with `isExactBitcode`.
  std::unique_ptr<Module> module;
  /// The bytes are bitcode for exactly this module, so they can stand for it if no rule changes it.
  bool isExactBitcode = false;
  unsigned producer = 0; ///< The major version of the LLVM that wrote the bitcode, if it says.
};

inline unsigned producerOf(llvm::MemoryBufferRef bitcode) {
  std::string name = llvm::expectedToOptional(llvm::getBitcodeProducerString(bitcode)).value_or("");
  StringRef version = name;
  unsigned major = 0;
  return version.consume_front("LLVM") && !version.consumeInteger(10, major) ? major : 0;
}

inline std::string howToBuildFor(unsigned major) {
  return "Build irrewrite for that LLVM with IRREWRITE_LLVM=" + std::to_string(major) +
         " tools/dev build, or with cmake -DLLVM_DIR=...";
}

/// What to add to an error about bitcode from `producer`.
inline std::string tooNew(unsigned producer) {
  if (producer <= compat::llvmMajor)
    return "";
  return "\n  It is from LLVM " + std::to_string(producer) + ", and this irrewrite has LLVM " +
         std::to_string(compat::llvmMajor) + ". " + howToBuildFor(producer);
}

/// `triple`, unless it is empty, replaces the module's own.
inline Result<Input> parseInput(std::unique_ptr<llvm::MemoryBuffer> bytes, const std::string &triple,
                                llvm::LLVMContext &context) {
  Input input{std::move(bytes), nullptr};
  StringRef text = input.bytes->getBuffer();
  text.consume_front("\xEF\xBB\xBF");
  bool isBitcode = llvm::isBitcode(text.bytes_begin(), text.bytes_end());
  if (isBitcode) {
    input.isExactBitcode = triple.empty();
    input.producer = producerOf({text, ""});
  }

  // The layout has to be known while parsing, where it supplies missing alignments.
  auto completeLayout = [&](StringRef ownTriple, StringRef layout) -> std::optional<std::string> {
    std::string target = triple.empty() ? ownTriple.str() : llvm::Triple::normalize(triple);
    std::string inferred = layout.empty() && !target.empty() ? compat::dataLayoutOf(llvm::Triple(target)) : "";
    if (inferred.empty())
      return std::nullopt;
    input.isExactBitcode = false;
    return inferred;
  };
  llvm::SMDiagnostic problem;
  input.module = llvm::parseIR({text, input.bytes->getBufferIdentifier()}, problem, context,
                               llvm::ParserCallbacks(completeLayout));
  // LLVM's lexer takes a zero byte for white space, so a file of zeros would pass for an empty module.
  if (!isBitcode && (!input.module || text.starts_with(StringRef("\0", 1))))
    if (StringRef format = binaryFormatOf(text); !format.empty())
      return Failure{"it is " + format.str() + ", not LLVM bitcode or textual IR"};
  if (!input.module) {
    std::string message = problem.getMessage().str();
    if (problem.getLineNo() > 0)
      message = "line " + std::to_string(problem.getLineNo()) + ", column " +
                std::to_string(problem.getColumnNo() + 1) + ": " + message + "\n  " +
                problem.getLineContents().take_front(200).trim().str();
    return Failure{message + tooNew(input.producer)};
  }
  if (!triple.empty())
    compat::setTriple(*input.module, llvm::Triple(llvm::Triple::normalize(triple)));

  if (Objection invalid = checkValid(*input.module))
    return Failure{"the input is not valid IR: " + *invalid + tooNew(input.producer)};
  if (!input.isExactBitcode)
    input.bytes.reset();
  return input;
}

/// "-" is standard input.
inline Result<Input> readInput(const std::string &path, const std::string &triple, llvm::LLVMContext &context) {
  auto file = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!file)
    return Failure{"cannot read it: " + file.getError().message()};
  return parseInput(std::move(*file), triple, context);
}

} // namespace irrewrite::detail::tools
