# The page of `carafe record`, as one text in the command: its markup, style and scripts, and the chart libraries.
find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED)
find_file(D3_HIERARCHY_JS d3-hierarchy.min.js PATHS /usr/share/nodejs/d3-hierarchy/dist REQUIRED)

function(read_page_files variable)
  set(all "")
  foreach(path IN LISTS ARGN)
    file(READ ${path} text)
    string(APPEND all "${text}\n")
  endforeach()
  set(${variable} "${all}" PARENT_SCOPE)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
endfunction()

set(page ${PROJECT_SOURCE_DIR}/src/command/page)
set(scripts text.js recording.js flame.js timeline.js hot.js memory.js main.js)
list(TRANSFORM scripts PREPEND ${page}/)
read_page_files(PAGE_SCRIPTS ${scripts})
read_page_files(PAGE_LIBRARIES ${CHART_JS} ${D3_HIERARCHY_JS})
read_page_files(PAGE_STYLE ${page}/page.css)
read_page_files(PAGE ${page}/page.html)
string(CONFIGURE "${PAGE}" PAGE @ONLY)

file(CONFIGURE OUTPUT src/command/page_template.cpp @ONLY CONTENT [[
#include <string_view>
namespace carafe::command {
constexpr char text[] = R"carafe_page(@PAGE@)carafe_page";
extern const std::string_view page_template{text, sizeof text - 1};
}
]])
target_sources(command PRIVATE ${PROJECT_BINARY_DIR}/src/command/page_template.cpp)
