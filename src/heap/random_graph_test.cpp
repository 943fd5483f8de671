// Mutates a random object graph and a model of it alike, through many collections, and compares the two.
#include <map>
#include <random>

#include "heap/test_heap.h"

namespace carafe::heap {
namespace {

struct Scenario {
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
 protected:
  static constexpr size_t root_count = 200;

  struct Place {
    Ref<Object> object;
    Model* model;
  };

  uint32_t below(size_t bound) { return random_() % bound; }

  // A primitive array has its number in the last element, and a node in its field.
  static uint32_t* number_in(Ref<Object> object) {
    if (object->type().kind == ClassKind::object_array) return nullptr;
    return &object->at<uint32_t>(object->type().is_array() ? object->data_size() - 4 : number_offset);
  }

  Ref<Object> make_random() {
    uint32_t choice = below(1000);
    if (choice < 1) return make_objects(30'000 + below(50'000));
    if (choice < 4) return make_ints(20'000 + below(80'000));
    if (choice < 150) return make_objects(1 + below(300));
    if (choice < 400) return make_ints(1 + below(1000));
    return choice < 700 ? make_node(0) : make_padded_node(0);
  }

  Place random_place() {
    size_t index = below(root_count);
    Place place{.object = roots[index], .model = models_[index]};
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
      roots[index] = child.object;
      models_[index] = child.model;
      return;
    }
    uint32_t offset =
        left_offset + (4 * below(parent.object->type().is_array() ? (parent.model->data_size - 8) / 4 : 2));
    store_reference(parent.object, offset, child.object);
    parent.model->children[offset] = child.model;
  }

  void add_object() {
    Ref<Object> object = make_random();
    if (!object) {
      std::fill_n(roots.begin(), root_count / 2, nullptr);
      std::fill_n(models_.begin(), root_count / 2, nullptr);
      return;
    }
    Model& model = all_models_.emplace_back();
    model.data_size = object->data_size();
    if (uint32_t* number = number_in(object)) *number = model.number = all_models_.size();
    link({.object = object, .model = &model});
  }

  void move_pin() {
    Ref<Object>& pinned = roots[root_count];
    if (pinned) heap->unpin(pinned);
    pinned_place_ = pinned = below(2) == 0 ? random_place().object : nullptr;
    if (pinned) heap->pin(pinned);
  }

  void step() {
    uint32_t choice = below(1000);
    if (choice < 700) return add_object();
    if (choice < 780) return link(random_place());
    if (choice < 782) return move_pin();
    if (Place place = random_place(); place.model && place.model->hash == 0) {
      place.model->hash = heap->identity_hash(place.object);
    }
  }

  void compare() {
    ASSERT_EQ(roots[root_count], pinned_place_);
    std::map<Model*, Ref<Object>> seen;
    std::vector<Place> work;
    for (size_t i = 0; i < root_count; i++) work.push_back({.object = roots[i], .model = models_[i]});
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
      ASSERT_EQ(model->hash != 0 ? heap->identity_hash(object) : 0, model->hash);
      for (auto [offset, child] : model->children)
        work.push_back({.object = object->reference_at(offset), .model = child});
    }
  }

 private:
  std::mt19937 random_{GetParam().seed};
  std::array<Model*, root_count> models_{};
  std::deque<Model> all_models_;
  Ref<Object> pinned_place_;
};

TEST_P(RandomGraphTest, MatchesItsModel) {
  const Scenario& scenario = GetParam();
  start({.max_size = scenario.heap_size, .stress_interval = scenario.stress_interval, .verifies = true});
  roots.resize(root_count + 1);
  root(make_ints(scenario.ballast / 4));
  uint64_t compared_at = 0;
  for (int i = 1; i <= scenario.steps; i++) {
    step();
    if (i % (scenario.steps / 8) == 0) collect(Scope::full);
    uint64_t count = collections(Scope::young) + collections(Scope::full);
    if (std::exchange(compared_at, count) != count) ASSERT_NO_FATAL_FAILURE(compare()) << "at step " << i;
  }
  EXPECT_GT(collections(Scope::young), 8);
}

INSTANTIATE_TEST_SUITE_P(
    Scenarios, RandomGraphTest,
    testing::Values(Scenario{.seed = 1, .heap_size = 16 * mib, .ballast = 0, .stress_interval = 0, .steps = 120'000},
                    Scenario{.seed = 2, .heap_size = 4 * mib, .ballast = 0, .stress_interval = 0, .steps = 60'000},
                    Scenario{
                        .seed = 3, .heap_size = 8 * mib, .ballast = 6 * mib, .stress_interval = 0, .steps = 40'000},
                    Scenario{.seed = 4, .heap_size = 8 * mib, .ballast = 0, .stress_interval = 9, .steps = 4000}));

}  // namespace
}  // namespace carafe::heap
