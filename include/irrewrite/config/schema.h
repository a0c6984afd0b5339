// A JSON Schema for rule sets, from the declared keys.
#pragma once

#include "irrewrite/config/loader.h"

namespace irrewrite::detail {

inline Json schemaReference(const std::string &definition) {
  return Json::object({{"$ref", "#/definitions/" + definition}});
}

/// The keys of every rule, and for each kind, the further keys that a rule of that kind may have.
inline Json ruleSchema(const Registry &registry) {
  std::vector<Key<RuleHeader>> commonKeys = RuleHeader::keys();
  Json rule = objectSchema(commonKeys);
  rule.erase("additionalProperties");
  for (const Kind &kind : registry.kinds()) {
    rule["properties"]["kind"]["enum"].push_back(kind.name);
    Json ofKind;
    ofKind["if"]["required"].push_back("kind");
    ofKind["if"]["properties"]["kind"]["const"] = kind.name;
    ofKind["then"] = objectSchema(kind.keys);
    ofKind["then"]["description"] = kind.description;
    for (const Key<RuleHeader> &each : commonKeys)
      ofKind["then"]["properties"][each.name] = true;
    rule["allOf"].push_back(std::move(ofKind));
  }
  return rule;
}

inline Json strategySchema() {
  Json strategy = described("The order in which the rules run. Default: all to a fixpoint.", schemaOfType("object"));
  strategy["minProperties"] = 1;
  strategy["maxProperties"] = 1;
  strategy["additionalProperties"] = false;
  for (const char *stage : {"once", "fixpoint"})
    strategy["properties"][stage] = listSchema(schemaOfType("string"));
  strategy["properties"]["sequence"] = listSchema(schemaReference("strategy"));
  return strategy;
}

} // namespace irrewrite::detail

namespace irrewrite {

inline Json ruleSetSchema(const Registry &registry = builtinKinds()) {
  Json schema;
  schema["$schema"] = "http://json-schema.org/draft-07/schema#";
  schema["title"] = "An irrewrite rule set";
  schema["allowComments"] = true;
  schema.update(detail::objectSchema(detail::SetHeader::keys()));
  schema["properties"]["rules"] =
      detail::described("The rules, by priority.", detail::listSchema(detail::schemaReference("rule")));
  schema["properties"]["set"] = detail::described("Overrides keys of included rules, by rule and key.",
                                                  detail::dictionarySchema(detail::schemaOfType("object")));
  schema["properties"]["strategy"] = detail::schemaReference("strategy");
  schema["definitions"]["rule"] = detail::ruleSchema(registry);
  schema["definitions"]["strategy"] = detail::strategySchema();
  return schema;
}

} // namespace irrewrite
