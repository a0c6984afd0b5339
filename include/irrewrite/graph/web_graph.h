// A web as a Boost.Graph graph, and as a picture.
#pragma once

#include "irrewrite/ir/printing.h"
#include "irrewrite/pattern/web.h"

#include <boost/graph/adjacency_list.hpp>

namespace irrewrite {

struct WebVertex {
  const Value *value = nullptr;
  bool isSource = false, isMember = false, isSink = false, isBlocker = false;
};

/// An edge runs from a value to its user.
using WebGraph = boost::adjacency_list<boost::vecS, boost::vecS, boost::bidirectionalS, WebVertex>;

inline WebGraph graphOf(const Web &web, const Refusal *refusal = nullptr) {
  WebGraph graph;
  DenseMap<const Value *, size_t> vertices;
  auto vertexOf = [&](const Value *value) {
    auto [entry, isNew] = vertices.try_emplace(value, vertices.size());
    if (isNew)
      boost::add_vertex(WebVertex{value}, graph);
    return entry->second;
  };
  for (const Value *source : web.sources())
    graph[vertexOf(source)].isSource = true;
  for (const WebNode &member : web.members)
    graph[vertexOf(member.instruction)].isMember = true;
  for (const WebNode &sink : web.sinks)
    graph[vertexOf(sink.instruction)].isSink = true;
  web.forEachUse([&](const Use &use) { boost::add_edge(vertices[use.get()], vertices[use.getUser()], graph); });
  if (refusal && refusal->at)
    graph[vertexOf(refusal->at)].isBlocker = true;
  return graph;
}

} // namespace irrewrite

namespace irrewrite::detail {

/// `text` as a DOT string that shows just that text, in left-aligned lines of about `width` characters.
inline std::string dotLabel(StringRef text, size_t width = 56) {
  std::string label = "\"";
  size_t column = 0;
  for (char c : jsonText(text)) {
    bool breaks = c == '\n' || (c == ' ' && column >= width);
    column = breaks ? 0 : column + 1;
    if (breaks)
      label += c == '\n' ? "\\l" : "\\l    ";
    else if (c == '&')
      label += "&amp;";
    else if (c == '"' || c == '\\')
      label += {'\\', c};
    else
      label += static_cast<unsigned char>(c) < ' ' ? '?' : c;
  }
  return label + "\\l\"";
}

inline const char *roleOf(const WebVertex &vertex) {
  if (vertex.isMember)
    return "member";
  if (vertex.isSink)
    return vertex.isSource ? "source and sink" : "sink";
  return "source";
}

inline const char *colourOf(const WebVertex &vertex) {
  if (vertex.isBlocker)
    return "#f6b3ad";
  if (vertex.isMember)
    return "#cfe2f7";
  return vertex.isSink ? "#e8e8e8" : "#d3eecf";
}

inline void writeDot(const WebGraph &graph, StringRef title, ValuePrinter &printer, llvm::raw_ostream &out) {
  out << "digraph web {\n  graph [label=" << dotLabel(title, 72)
      << ", labelloc=t, labeljust=l, fontname=Helvetica, pad=0.2];\n"
      << "  node [shape=box, style=\"filled,rounded\", fontname=Courier, fontsize=11];\n";
  for (size_t index = 0; index < boost::num_vertices(graph); ++index) {
    const WebVertex &vertex = graph[index];
    std::string role = roleOf(vertex);
    const char *colour = colourOf(vertex);
    std::string location = sourceLocation(*vertex.value);
    out << "  n" << index << " [fillcolor=\"" << colour << (vertex.isBlocker ? "\", penwidth=2.5" : "\"") << ", label="
        << dotLabel((vertex.isBlocker ? "BLOCKER: " : "") + role + (location.empty() ? "" : ", " + location) + "\n" +
                    printer.line(*vertex.value).substr(0, 600))
        << "];\n";
  }
  for (auto edge : boost::make_iterator_range(boost::edges(graph)))
    out << "  n" << boost::source(edge, graph) << " -> n" << boost::target(edge, graph) << ";\n";
  out << "}\n";
}

} // namespace irrewrite::detail
