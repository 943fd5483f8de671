// Methods of the class library for which the compiler has better code than theirs, or than a native call.
//
// An intrinsic covers the arguments for which the method returns normally. For others it deoptimises, so that the
// method itself throws; a call site at which that has happened gets the method itself from then on. The intrinsics
// that are just a C++ function are rows of machine/leaves.def.
#pragma once

#include "compiler/builder/parser.h"

namespace carafe::compiler {

struct IntrinsicCall {
  Node* operator[](size_t position) const { return arguments[position]; }
  void require(Test test) const { parser.guard(test, Reason::intrinsic); }
  Node* non_null(Node* value) const;

  Parser& parser;
  MethodId method;
  const MethodFacts& facts;
  Arguments arguments;  // A receiver is first, and not null.
  Emitter& emit = parser.emit;
  Graph& graph = parser.graph;
  VmQuery& vm = parser.vm;
};

// The call's result, which is null for void. Empty, with nothing emitted, if the method should be called after all.
using Built = std::optional<Node*>;

struct Intrinsic {
  std::string_view holder;
  std::string_view name;
  std::string_view descriptor;  // How it starts.
  Built (*build)(const IntrinsicCall&);
  bool outlasts_traps = false;  // It is built even at a site where it has trapped.
};

const Intrinsic* find_intrinsic(VmQuery& vm, const MethodFacts& method);

// All of Unsafe's accesses that take an object and an offset.
Built build_unsafe_access(const IntrinsicCall& call);

// Where an access goes that is given an object and an offset as Unsafe is.
struct UnsafePlace {
  Node* base;
  Node* index;
  Location location;
};
UnsafePlace unsafe_place(const IntrinsicCall& call, Node* object, Node* offset);

// All the methods of jdk.internal.vm.vector.VectorSupport.
Built build_vector_operation(const IntrinsicCall& call);

}  // namespace carafe::compiler
