// An observer that draws each web that a rule judges.
#pragma once

#include "irrewrite/graph/web_graph.h"
#include "irrewrite/strategy/observer.h"

#include <llvm/ADT/StringExtras.h>

#include <map>

namespace irrewrite {

class WebPictures final : public Observer {
public:
  struct Picture {
    std::string name; ///< Safe as a file's name, and unique in this run.
    std::string dot;
  };

  std::vector<Picture> pictures;

  void afterRewrite(StringRef /*rule*/, const Changes &changes) override {
    if (changes.globals)
      printer.reset();
    for (Function *function : changes.functions)
      if (printer)
        printer->forget(*function);
  }

  void onWeb(StringRef rule, const Web &web, const Refusal *refusal) override {
    const Function *function = web.seed ? detail::functionOf(*web.seed) : nullptr;
    if (!function)
      return;
    if (!printer)
      printer.emplace(*function->getParent());
    // A refused web is judged again after every change. Its latest picture is the one to keep.
    auto [earlier, isNew] = refused.try_emplace({rule.str(), function, web.seed}, pictures.size());
    size_t index = earlier->second;
    if (!refusal)
      refused.erase(earlier);
    if (isNew)
      pictures.push_back({std::to_string(index + 1) + "-" + plain(rule) + "-" + plain(function->getName()), ""});
    pictures[index].dot.clear();
    llvm::raw_string_ostream out(pictures[index].dot);
    detail::writeDot(graphOf(web, refusal),
                     "rule " + detail::inQuotes(rule) + " in @" + function->getName().str() +
                         (refusal ? "\nrefused: " + refusal->reason : "\nrewritten"),
                     *printer, out);
  }

private:
  static std::string plain(StringRef name) {
    std::string text = name.take_front(60).str();
    std::replace_if(text.begin(), text.end(), [](char c) { return !llvm::isAlnum(c) && c != '-'; }, '_');
    return text;
  }

  std::optional<detail::ValuePrinter> printer;
  std::map<std::tuple<std::string, const Function *, const Value *>, size_t> refused;
};

} // namespace irrewrite
