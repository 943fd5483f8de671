// Runs the cases in the .ir file beside each pass. A case opens with "case NAME". Its lines that start with '-' exist
// only before the pass, and those with '+' only after it.

#include "compiler/passes/passes.h"

#include <gtest/gtest.h>

#include <fstream>

#include "compiler/back_end.h"
#include "compiler/fake_vm.h"

#include "compiler/ir/validator.h"

namespace carafe::compiler {
namespace {

struct Case {
  std::string name;
  std::string before;
  std::string after;
};

std::vector<Case> read_cases(std::string_view pass) {
  std::ifstream file(format("src/compiler/passes/{}.ir", pass));
  std::vector<Case> cases;
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("case ")) {
      cases.push_back({.name = line});
    } else if (!line.empty() && !cases.empty()) {
      if (line[0] != '+') cases.back().before += line.substr(1) + '\n';
      if (line[0] != '-') cases.back().after += line.substr(1) + '\n';
    }
  }
  return cases;
}

struct ParsedGraph {
  explicit ParsedGraph(std::string source) : text(std::move(source)) {
    EXPECT_EQ(parse_text(text, graph, vm), "");
    graph.gates = &gates;
  }

  std::string text;
  Arena arena;
  FakeVm vm;
  Gates gates = {{0}, {0}, {1}, {1}, {1, 2}, {2}, {3}};
  Graph graph{arena, vm, MethodId::none};
};

void run_case(const Case& test, bool (*pass)(Graph&)) {
  SCOPED_TRACE(test.name);
  ParsedGraph actual(test.before);
  ParsedGraph expected(test.after);
  order_blocks(actual.graph);
  ASSERT_EQ(find_fault(actual.graph), "");
  pass(actual.graph);
  EXPECT_EQ(find_fault(actual.graph), "");
  EXPECT_EQ(to_text(actual.graph, Detail::structure), to_text(expected.graph, Detail::structure));

  ParsedGraph again(to_text(actual.graph));
  order_blocks(again.graph);
  EXPECT_EQ(to_text(again.graph), again.text);
}

#define X(pass)                                                                             \
  TEST(Passes, pass) {                                                                      \
    if (std::string_view(#pass) == "vectorize_loops" && widest_vector() == 0) GTEST_SKIP(); \
    std::vector<Case> cases = read_cases(#pass);                                            \
    EXPECT_FALSE(cases.empty());                                                            \
    for (const Case& test : cases) run_case(test, pass);                                    \
  }
CARAFE_PASSES(X)
#undef X

// What the expansion of x / divisor, or of x % divisor, gives for one x.
int64_t run_expanded(std::string_view operation, std::string_view kind, int64_t x, int64_t divisor) {
  ParsedGraph parsed(
      format("b0:\n %x {0} = parameter 0\n %r {0} = {1} %x {0}:{2}\n return %r", kind, operation, divisor));
  Graph& graph = parsed.graph;
  order_blocks(graph);
  expand_divisions(graph);
  Node* parameter = graph.entry()->nodes.front();
  parameter->replacement = graph.number(parameter->kind(), x);
  for (Node* node : graph.entry()->nodes) EXPECT_TRUE(node->op != Op::divide && node->op != Op::remainder);
  graph.apply_replacements();
  number_values(graph);
  EXPECT_TRUE(graph.entry()->last()->input(0)->is_number());
  return graph.entry()->last()->input(0)->bits;
}

template <typename Integer>
void check_divisions(std::string_view kind) {
  constexpr Integer max = std::numeric_limits<Integer>::max();
  for (Integer divisor :
       std::initializer_list<Integer>{1, 2, 3, 7, 10, 64, 641, 1000003, (max / 2) + 2, max, -2, -7, -max}) {
    Integer last_multiple = max / divisor * divisor;
    for (Integer x :
         std::initializer_list<Integer>{0, 1, -1, divisor, divisor - 1, -divisor, last_multiple, last_multiple - 1,
                                        -last_multiple, 1 - last_multiple, max, -max, -max - 1}) {
      EXPECT_EQ(run_expanded("divide", kind, x, divisor), x / divisor) << x << " / " << divisor;
      EXPECT_EQ(run_expanded("remainder", kind, x, divisor), x % divisor) << x << " % " << divisor;
    }
  }
  EXPECT_EQ(run_expanded("divide", kind, -max - 1, -1), -max - 1);
}

TEST(ExpandDivisions, AgreesWithDivisionAtTheEdges) {
  check_divisions<int32_t>("i32");
  check_divisions<int64_t>("i64");
}

TEST(OrderBlocks, FindsLoopsAndColdBlocks) {
  ParsedGraph parsed(R"(
    entry:
      %x i32 = parameter 0
      jump to outer
    outer: from entry again
      jump to inner
    inner: from outer body
      switch case 1 1 case 2 2 case 3 3 %x to done fail again body
    done:
      return
    fail:
      unwind null
    again:
      jump to outer
    body:
      jump to inner)");
  order_blocks(parsed.graph);
  std::string summary;
  for (const Block* block : parsed.graph.blocks) {
    summary += format("{}{}{} ", block->loop_depth, block->is_loop_header ? "h" : "", block->is_cold ? "c" : "");
  }
  EXPECT_EQ(summary, "0 1h 2h 2 1 0 0c ");
}

std::string fault_in(const char* text) {
  ParsedGraph parsed(text);
  order_blocks(parsed.graph);
  return find_fault(parsed.graph);
}

TEST(Validator, NamesTheBrokenRule) {
  EXPECT_EQ(fault_in("b:\n %a i32 = add %b 1\n %b i32 = parameter 0\n return %a"),
            "in b0, add uses what does not dominate it");
  EXPECT_EQ(fault_in("b:\n %a i32 = add 1 i64:1\n return %a"), "in b0, add has an input of the wrong kind");
  EXPECT_EQ(fault_in("b:\n null_check null\n return"), "in b0, null_check lacks a state");
  EXPECT_EQ(fault_in("b:\n jump"), "in b0, the end does not fit the successors");
  EXPECT_EQ(fault_in("a:\n branch less 1 2 to b c\nb:\n jump to c\nc:\n return"), "in b0, an edge is critical");
}

TEST(Text, NamesWhatIsWrong) {
  auto error_in = [](std::string_view text) {
    Arena arena;
    FakeVm vm;
    Graph graph(arena, vm, MethodId::none);
    return parse_text(text, graph, vm);
  };
  EXPECT_EQ(error_in("b:\n leap"), "line 2: expected an operation, found 'leap'");
  EXPECT_EQ(error_in("b:\n return %a"), "line 2: expected a value that is defined, found '%a'");
  EXPECT_EQ(error_in("b:\n return 1x"), "line 2: expected a number, found '1x'");
}

}  // namespace
}  // namespace carafe::compiler
