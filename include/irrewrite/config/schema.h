// A JSON Schema for rule sets, from the declared keys.
#pragma once

#include "irrewrite/config/loader.h"

namespace irrewrite {

inline Json ruleSetSchema(const Registry &registry = builtinKinds()) {
  auto parse = [](const std::string &text) { return std::move(*parseJson(text)); };
  Json rule = parse(objectSchema(RuleHeader::keys()));
  rule.erase("additionalProperties");
  Json common = Json::object();
  for (const Key<RuleHeader> &each : RuleHeader::keys())
    common[each.name] = true;
  for (const Kind &kind : registry.kinds()) {
    rule["properties"]["kind"]["enum"].push_back(kind.name);
    Json own = parse(objectSchema(kind.keys));
    own["description"] = kind.description;
    own["properties"].update(common);
    Json condition =
        parse(R"({"required": ["kind"], "properties": {"kind": {"const": )" + Json(kind.name).dump() + "}}}");
    rule["allOf"].push_back({{"if", std::move(condition)}, {"then", std::move(own)}});
  }

  Json schema = parse(
      R"({"$schema": "http://json-schema.org/draft-07/schema#", "title": "An irrewrite rule set", "allowComments": true})");
  schema.update(parse(objectSchema(SetHeader::keys())));
  schema["properties"].update(parse(R"({
    "rules": {"description": "The rules, by priority.", "type": "array", "items": {"$ref": "#/definitions/rule"}},
    "set": {"description": "Overrides keys of included rules, by rule and key.", "type": "object", "additionalProperties": {"type": "object"}},
    "strategy": {"$ref": "#/definitions/strategy"}})"));
  schema["definitions"]["rule"] = std::move(rule);
  schema["definitions"]["strategy"] = parse(R"({
    "description": "The order in which the rules run. Default: all to a fixpoint.",
    "type": "object", "minProperties": 1, "maxProperties": 1, "additionalProperties": false,
    "properties": {"once": {"type": "array", "items": {"type": "string"}},
                   "fixpoint": {"type": "array", "items": {"type": "string"}},
                   "sequence": {"type": "array", "items": {"$ref": "#/definitions/strategy"}}}})");
  return schema;
}

} // namespace irrewrite
