# Makes the folder HOME mirror the JDK in the folder JDK, all but its VMs. Run with cmake -P.
#
# The launchers and libjli.so are copies, because they find the VM from their own real path. The rest are links.
cmake_minimum_required(VERSION 3.25)

if(NOT EXISTS ${JDK}/lib/modules)
  message(FATAL_ERROR "${JDK} is not a JDK: it has no lib/modules")
endif()

file(GLOB copies RELATIVE ${JDK} ${JDK}/bin/* ${JDK}/lib/libjli.so)
file(GLOB links RELATIVE ${JDK} ${JDK}/* ${JDK}/lib/*)
file(GLOB other_vms RELATIVE ${JDK} ${JDK}/lib/*/libjvm.so)
list(TRANSFORM other_vms REPLACE "/libjvm.so$" "")
set(own bin bin/carafe lib lib/jvm.cfg lib/server)
list(REMOVE_ITEM links ${copies} ${own} ${other_vms} lib/jvm.cfg-default)

file(GLOB stale RELATIVE ${HOME} ${HOME}/* ${HOME}/bin/* ${HOME}/lib/*)
list(REMOVE_ITEM stale ${copies} ${links} ${own})
foreach(name IN LISTS stale)
  file(REMOVE ${HOME}/${name})
endforeach()

# Leaves a right link alone, since a VM may be running from this home.
function(link name target)
  if(IS_SYMLINK ${HOME}/${name})
    file(READ_SYMLINK ${HOME}/${name} current)
  endif()
  if(NOT "${current}" STREQUAL "${target}")
    file(CREATE_LINK ${target} ${HOME}/${name} SYMBOLIC)
  endif()
endfunction()

file(MAKE_DIRECTORY ${HOME}/bin ${HOME}/lib/server)
foreach(name IN LISTS copies)
  file(COPY_FILE ${JDK}/${name} ${HOME}/${name} ONLY_IF_DIFFERENT)
endforeach()
foreach(name IN LISTS links)
  link(${name} ${JDK}/${name})
endforeach()
link(lib/server/libjsig.so ${JDK}/lib/libjsig.so)

# The launcher swallows every name listed here. -client is left out so that it reaches the VM as an option.
file(CONFIGURE OUTPUT ${HOME}/lib/jvm.cfg CONTENT "-server KNOWN\n")
