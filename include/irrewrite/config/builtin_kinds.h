// The keys of the built-in kinds.
#pragma once

#include "irrewrite/config/ir_formats.h"
#include "irrewrite/config/language_kinds.h"
#include "irrewrite/rules/coerce_web.h"
#include "irrewrite/rules/legalize_access.h"
#include "irrewrite/rules/private_array.h"
#include "irrewrite/rules/slot_table.h"
#include "irrewrite/rules/typed_access.h"

#include <set>

namespace irrewrite::detail {

inline Kind coerceWebKind() {
  using Options = CoerceWebOptions;
  return makeKind<CoerceWeb, Options>(
      "coerce-web", "Carries vectors of small integers across blocks as machine words.",
      {key("element_bits", &Options::elementBits, formats::nonEmptyList(formats::integer(1, 127)),
           "The element widths to pack; those that fill a word are left alone. Default: [8]."),
       key("word_bits", &Options::wordBits, formats::integer(8, 128), "The width of a word. Default: 32."),
       key("when", &Options::when,
           formats::choice<Options::When>(
               {{"profitable", Options::When::Profitable}, {"always", Options::When::Always}}),
           "Whether a cost model decides. Default: profitable.")});
}

inline Format<LegalType> legalTypeFormat() {
  Format<std::string> type = formats::checked(formats::text("a type"), [](const std::string &text) {
    return text == LegalType::anyPointer ? std::nullopt : checkType(text);
  });
  return formats::shorthand(
      type, &LegalType::type,
      formats::record<LegalType>(R"({"type": TYPE, "min_align": BYTES})",
                                 {key("type", &LegalType::type, type, "The type.").required(),
                                  key("min_align", &LegalType::minAlign, formats::powerOfTwo(1 << 30),
                                      "The least alignment at which it is legal. Default: 1.")}));
}

inline Kind legalizeAccessKind() {
  using Options = LegalizeAccessOptions;
  return makeKind<LegalizeAccess, Options>(
      "legalize-access", "Splits loads, stores and block operations into types that a memory path can move.",
      {key("address_spaces", &Options::addressSpaces, formats::addressSpaces(), "The address spaces to work on.")
           .required(),
       key("legal_types", &Options::legalTypes, formats::nonEmptyList(legalTypeFormat()),
           "The types that can be moved; ptr addrspace(*) is any integral pointer.")
           .required(),
       key("unroll", &Options::unroll, formats::integer(1, 4096),
           "The most pieces of a block operation that are written out; more make a loop. Default: 16."),
       key("align_merges", &Options::alignMerges, formats::boolean(),
           "Fields, or a memset's bytes, share only an access that is as aligned as it is wide. Default: false.")});
}

inline Format<std::vector<TableEntry>> tableFormat() {
  Format<TableEntry> entry = formats::shorthand(
      formats::symbol(), &TableEntry::symbol,
      formats::record<TableEntry>(
          R"({"symbol": NAME, "offset": BYTES})",
          {key("symbol", &TableEntry::symbol, formats::symbol(), "A slot or a runtime global.").required(),
           key("offset", &TableEntry::offset, formats::integer<int64_t>(INT64_MIN, INT64_MAX),
               "Where in it the word lies. Default: 0.")}));
  return formats::checked(formats::list(entry), [](const std::vector<TableEntry> &entries) -> Objection {
    std::set<TableEntry> seen;
    for (const TableEntry &each : entries)
      if (!seen.insert(each).second)
        return inQuotes(each.symbol) + " at offset " + std::to_string(each.offset) + " is listed twice";
    return std::nullopt;
  });
}

inline Kind slotTableKind() {
  using Options = SlotTableOptions;
  return makeKind<Options>(
      "slot-table", "Turns loads of slots and runtime globals into loads from a table that the kernel is handed.",
      {key("table", &Options::table, tableFormat(),
           "The leading entries, in order. One that the module lacks keeps its index."),
       key("slots", &Options::slots, formats::globs(/*mayBeEmpty=*/true),
           "The slots' names. Needed unless the table lists them."),
       key("runtime_globals", &Options::runtimeGlobals, formats::globs(/*mayBeEmpty=*/true),
           "Globals that get an entry for each word that is loaded from them."),
       key("base", &Options::base, formats::valueSource(),
           "The table's address. Without it, a module that needs the table is refused."),
       key("entry_points", &Options::entryPoints, formats::globs(),
           "The functions that have the argument that base needs. Default: the kernels, else all that are exported."),
       key("load_as", &Options::loadAs,
           formats::choice<Options::LoadAs>({{"original", Options::LoadAs::Original}, {"word", Options::LoadAs::Word}}),
           "Whether loads keep their types, or all become integer loads. Default: original."),
       key("closed", &Options::isClosed, formats::boolean(),
           "The target links no data, so a load that is left of a declared global is an error. Default: false.")},
      [](Options options, const Kind::Request &request) {
        if (Objection missing = options.table.empty() ? request.requireKey("slots") : std::nullopt)
          return missing;
        return request.add(std::make_shared<const SlotTable>(std::move(options)));
      });
}

inline Kind privateArrayKind() {
  using Options = PrivateArrayOptions;
  return makeKind<Options>(
      "private-array", "Moves private arrays into SSA vectors, or into scratch memory that interleaves the lanes.",
      {key("mode", &Options::mode,
           formats::choice<Options::Mode>(
               {{"vector", Options::Mode::Vector}, {"transposed", Options::Mode::Transposed}}),
           "Where arrays go. Default: vector."),
       key("max_bytes", &Options::maxBytes, formats::integer<uint64_t>(0, private_array::maxPrivateArrayBytes),
           "Larger arrays stay. Default: 256 for vector, which takes at most 1 MiB; 1 GiB for transposed."),
       key("chunk_bytes", &Options::chunkBytes, formats::integer(1, 4096),
           "Transposed: the bytes that a lane has in a row. Default: 4."),
       key("lanes", &Options::lanes, formats::valueSource(), "Transposed: the number of lanes."),
       key("lane_id", &Options::laneId, formats::valueSource(), "Transposed: this lane's number."),
       key("base", &Options::base, formats::valueSource(), "Transposed: the address of the scratch memory."),
       key("base_align", &Options::baseAlign, formats::powerOfTwo(4096),
           "Transposed: what base is aligned to. Default: 4."),
       key("thread", &Options::thread, formats::valueSource(),
           "Transposed: the hardware thread's number, if the threads share base. Default: 0."),
       key("lane_counts", &Options::laneCounts, formats::list(formats::integer(1, maxSplitBytes)),
           "Vector: the lengths that the target has. Default: those of a SPIR or SPIR-V triple, else any.")},
      [](const Options &options, const Kind::Request &request) {
        if (options.mode == Options::Mode::Transposed)
          for (StringRef name : {"lanes", "lane_id", "base"})
            if (Objection missing = request.requireKey(name))
              return missing;
        return request.add(makePrivateArrayRule(options));
      });
}

inline Format<std::vector<ArgumentTypes>> argumentTypesFormat() {
  auto byPosition = formats::dictionary<std::map<unsigned, std::string>>(
      R"(an object such as {"0": "i32"})", formats::type(),
      [](StringRef name, std::string type, auto &types) -> Objection {
        unsigned position = 0;
        if (name.getAsInteger(10, position))
          return "expected an argument's position, such as \"0\"";
        types[position] = std::move(type);
        return std::nullopt;
      });
  return formats::dictionary<std::vector<ArgumentTypes>>(R"(an object such as {"FUNCTION-GLOB": {"INDEX": TYPE}})",
                                                         byPosition, [](StringRef glob, auto types, auto &all) {
                                                           all.push_back({{}, std::move(types)});
                                                           return all.back().functions.add(glob);
                                                         });
}

inline Kind typedAccessKind() {
  using Options = TypedAccessOptions;
  return makeKind<TypedAccess, Options>(
      "typed-access", "Gives each object one type and each access a typed path, as logical addressing needs.",
      {key("address_spaces", &Options::addressSpaces, formats::addressSpaces(),
           "The address spaces to work on. Default: all."),
       key("argument_types", &Options::argumentTypes, argumentTypesFormat(),
           "The element types of buffer arguments, which are then fixed."),
       key("trust_fields", &Options::trustFields, formats::boolean(),
           "The source language forbids an index to leave its array field. Default: false.")});
}

inline Registry makeBuiltinKinds() {
  Registry registry;
  registry.add(coerceWebKind())
      .add(legalizeAccessKind())
      .add(slotTableKind())
      .add(privateArrayKind())
      .add(typedAccessKind())
      .add(language::patternKind())
      .add(language::retypeWebKind());
  return registry;
}

} // namespace irrewrite::detail
