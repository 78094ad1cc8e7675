# The demo. consumer/ is a project of its own, built against an installed respool.
find_path(MAGICK_HEADERS magick/api.h PATH_SUFFIXES GraphicsMagick REQUIRED)
find_library(MAGICK_LIBRARY GraphicsMagick REQUIRED)

add_executable(respool_demo demo/main.cpp demo/chart.cpp demo/image.cpp demo/layers.cpp)
target_include_directories(respool_demo SYSTEM PRIVATE ${MAGICK_HEADERS})
target_link_libraries(respool_demo PRIVATE respool::respool ${MAGICK_LIBRARY})
respool_set_warnings(respool_demo)
