cmake_minimum_required(VERSION 3.25)
project(carafe VERSION 0.1.0 LANGUAGES CXX)

set(CARAFE_JDK "/usr/lib/jvm/java-17-openjdk-amd64" CACHE PATH "The JDK whose class library Carafe runs")
option(CARAFE_CHECKS "Check the VM's invariants at run time" OFF)

include(cmake/toolchain.cmake)
include(cmake/libraries.cmake)
include(cmake/layers.cmake)

# Each layer may include itself, the layers it USES, and whatever those may include. Where a layer lists
# PUBLIC_HEADERS, the others are its own. tools/layers.py checks both.
carafe_layer(base LIBRARIES ${NETTLE_LIBRARY})
carafe_layer(classfile USES base)
carafe_layer(object USES classfile)
carafe_layer(heap USES object PUBLIC_HEADERS barrier.h heap.h identity_hashes.h objects.h settings.h usage.h)
carafe_layer(machine USES object TEST_LIBRARIES Zydis)
carafe_layer(compiler USES heap machine
  PUBLIC_HEADERS explanation.h kept_locals.h pipeline.h profiles.h task.h vector_widths.h vm_query.h
                 ir/functions.h ir/operations.h llvm/llvm_process.h llvm/messages.h x86_64/barrier_emitter.h)
carafe_layer(runtime USES heap machine LIBRARIES jni_headers)
carafe_layer(execution USES runtime compiler LIBRARIES ${FFI_LIBRARY} backtrace)
carafe_layer(warm USES execution)
carafe_layer(jni USES warm)
carafe_layer(jdk USES jni LIBRARIES ${DEFLATE_LIBRARY})
carafe_layer(tooling USES jdk)
carafe_layer(libjvm USES tooling)

include(cmake/home.cmake)

# After the home, whose library takes in every layer that exists by then.
carafe_layer(command USES warm)
include(cmake/command.cmake)

carafe_layer(llvm USES compiler)
include(cmake/llvm.cmake)

include(cmake/fuzzers.cmake)
