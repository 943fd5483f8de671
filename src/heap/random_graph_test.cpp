// Mutates random object graphs and models of them alike, through many collections, and compares the two.
//
// Several threads work at once, each on the graph whose lock it holds, and they pass the graphs around. A graph's steps
// follow from the seed alone; how they interleave with each other and with the marker does not.
#include <map>
#include <random>
#include <thread>

#include "heap/test_heap.h"

namespace carafe::heap {
namespace {

struct Scenario {
  CollectorKind kind;
  size_t threads;
  uint32_t seed;
  size_t heap_size;
  size_t ballast;  // Live all along, to leave the heap nearly full.
  uint64_t stress_interval;
  int steps;
};

struct Model {
  size_t data_size = 0;
  uint32_t number = 0;
  Hash hash = 0;
  std::map<uint32_t, Model*> children;  // By offset.
};

class RandomGraphTest : public TestHeap, public testing::WithParamInterface<Scenario> {
 public:
  using TestHeap::heap;
  using TestHeap::left_offset;
  using TestHeap::make_ints;
  using TestHeap::make_node;
  using TestHeap::make_objects;
  using TestHeap::make_padded_node;
  using TestHeap::number_offset;
  using TestHeap::root;
};

class Graph {
 public:
  Graph(RandomGraphTest& test, uint32_t seed) : test_(test), random_(seed), pinned_(test.root()) {
    for (Ref<Object>*& slot : roots_) slot = &test.root();
  }

  void step() {
    uint32_t choice = below(1000);
    if (choice < 600) return add_object();
    if (choice < 700) return link(random_place());
    if (choice < 850) return move_child();
    if (choice < 852) return move_pin();
    if (Place place = random_place(); place.model && place.model->hash == 0) {
      place.model->hash = test_.heap->identity_hash(place.object);
    }
  }

  void compare() {
    ASSERT_EQ(pinned_, pinned_place_);
    std::map<Model*, Ref<Object>> seen;
    std::vector<Place> work;
    for (size_t i = 0; i < root_count; i++) work.push_back({.object = *roots_[i], .model = models_[i]});
    while (!work.empty()) {
      auto [object, model] = work.back();
      work.pop_back();
      ASSERT_EQ(!object, !model);
      if (!model) continue;
      auto [entry, is_new] = seen.emplace(model, object);
      ASSERT_EQ(entry->second, object);
      if (!is_new) continue;
      ASSERT_EQ(object->data_size(), model->data_size);
      ASSERT_EQ(number_in(object) ? *number_in(object) : 0, model->number);
      ASSERT_EQ(model->hash != 0 ? test_.heap->identity_hash(object) : 0, model->hash);
      for (auto [offset, child] : model->children)
        work.push_back({.object = object->reference_at(offset), .model = child});
    }
  }

  std::mutex mutex;

 private:
  static constexpr size_t root_count = 200;

  struct Place {
    Ref<Object> object;
    Model* model;
  };

  uint32_t below(size_t bound) { return random_() % bound; }

  // A primitive array has its number in the last element, and a node in its field.
  static uint32_t* number_in(Ref<Object> object) {
    if (object->type().kind == ClassKind::object_array) return nullptr;
    return &object->at<uint32_t>(object->type().is_array() ? object->data_size() - 4 : RandomGraphTest::number_offset);
  }

  Ref<Object> make_random() {
    uint32_t choice = below(1000);
    if (choice < 1) return test_.make_objects(30'000 + below(50'000));
    if (choice < 4) return test_.make_ints(20'000 + below(80'000));
    if (choice < 150) return test_.make_objects(1 + below(300));
    if (choice < 400) return test_.make_ints(1 + below(1000));
    return choice < 700 ? test_.make_node(0) : test_.make_padded_node(0);
  }

  Place random_place() {
    size_t index = below(root_count);
    Place place{.object = *roots_[index], .model = models_[index]};
    while (place.model && !place.model->children.empty() && below(4) != 0) {
      auto [offset, child] = *std::next(place.model->children.begin(), below(place.model->children.size()));
      if (!child) break;
      place = {.object = place.object->reference_at(offset), .model = child};
    }
    return place;
  }

  void link(Place child) {
    Place parent = random_place();
    if (!parent.model || !has_references(parent.object->type()) || below(20) == 0) {
      size_t index = below(root_count);
      *roots_[index] = child.object;
      models_[index] = child.model;
      return;
    }
    uint32_t offset = RandomGraphTest::left_offset +
                      (4 * below(parent.object->type().is_array() ? (parent.model->data_size - 8) / 4 : 2));
    store_reference(parent.object, offset, child.object);
    parent.model->children[offset] = child.model;
  }

  void add_object() {
    Ref<Object> object = make_random();
    if (!object) {
      for (size_t i = 0; i < root_count / 2; i++) *roots_[i] = nullptr;
      std::fill_n(models_.begin(), root_count / 2, nullptr);
      return;
    }
    Model& model = all_models_.emplace_back();
    model.data_size = object->data_size();
    if (uint32_t* number = number_in(object)) *number = model.number = all_models_.size();
    link({.object = object, .model = &model});
  }

  void move_pin() {
    if (pinned_) test_.heap->unpin(pinned_);
    pinned_place_ = pinned_ = below(2) == 0 ? random_place().object : nullptr;
    if (pinned_) test_.heap->pin(pinned_);
  }

  // Only the barrier tells a marker that has yet to reach the parent about the child.
  void move_child() {
    Place parent = random_place();
    if (!parent.model || parent.model->children.empty()) return;
    auto [offset, model] = *parent.model->children.begin();
    Ref<Object> child = parent.object->reference_at(offset);
    store_reference(parent.object, offset, nullptr);
    parent.model->children.erase(offset);
    if (model) link({.object = child, .model = model});
  }

  RandomGraphTest& test_;
  std::mt19937 random_;
  std::array<Ref<Object>*, root_count> roots_{};
  std::array<Model*, root_count> models_{};
  std::deque<Model> all_models_;
  Ref<Object>& pinned_;
  Ref<Object> pinned_place_;
};

TEST_P(RandomGraphTest, MatchesItsModel) {
  constexpr int turns = 16;
  const Scenario& scenario = GetParam();
  Composition composition = compose(scenario.kind, 3, 2);
  composition.starts_serial = false;
  start({.composition = composition,
         .max_size = scenario.heap_size,
         .most_young_size = 2 * mib,
         .pretenure_size = scenario.seed % 3 == 0 ? 3000U : 0,
         .initiating_percent = 1,
         .stress_interval = scenario.stress_interval,
         .verifies = true});
  root(make_ints(scenario.ballast / 4));
  std::deque<Graph> graphs;
  for (size_t i = 0; i < scenario.threads; i++) graphs.emplace_back(*this, (100 * scenario.seed) + i);

  std::atomic<int> steps_while_marking = 0;
  auto mutate = [&](size_t number) {
    ThreadContext context;
    attach(context);
    for (int turn = 0; turn < turns && !HasFailure(); turn++) {
      Graph& graph = graphs[(number + turn) % graphs.size()];
      safely([&] { graph.mutex.lock(); });
      for (int i = 0; i < scenario.steps / turns; i++) {
        graph.step();
        if (context.is_marking) steps_while_marking++;
        poll();
      }
      if (number == 0 && turn % 6 == 5) collect(Scope::full);
      graph.compare();
      graph.mutex.unlock();
    }
    detach();
  };
  safely([&] {
    std::vector<std::jthread> threads;
    for (size_t i = 0; i < scenario.threads; i++) threads.emplace_back(mutate, i);
  });
  EXPECT_GT(collections(Scope::young), 8);
  EXPECT_EQ(steps_while_marking > 0, composition.is_concurrent());
}

using enum CollectorKind;

// The collector, threads, seed, heap size, ballast, stress interval and steps of each thread.
constexpr Scenario scenarios[] = {
    {serial, 1, 1, 16 * mib, 0, 0, 60'000},
    {serial, 1, 2, 4 * mib, 0, 0, 40'000},
    {serial, 1, 3, 8 * mib, 6 * mib, 0, 20'000},
    {serial, 1, 4, 8 * mib, 0, 9, 2000},
    {parallel_young, 2, 5, 16 * mib, 0, 0, 20'000},
    {parallel, 3, 6, 32 * mib, 0, 0, 20'000},
    {parallel, 2, 7, 10 * mib, 6 * mib, 0, 20'000},
    {mark_sweep, 3, 8, 48 * mib, 0, 0, 30'000},
    {mark_sweep, 2, 9, 16 * mib, 0, 49, 6000},
    {garbage_first, 3, 10, 48 * mib, 0, 0, 30'000},
    {garbage_first, 2, 11, 12 * mib, 4 * mib, 0, 20'000},
    {garbage_first, 2, 12, 16 * mib, 0, 49, 6000},
    {adaptive, 3, 13, 24 * mib, 0, 0, 30'000},
    {adaptive, 2, 14, 16 * mib, 0, 49, 6000},
};

INSTANTIATE_TEST_SUITE_P(Scenarios, RandomGraphTest, testing::ValuesIn(scenarios));

}  // namespace
}  // namespace carafe::heap
