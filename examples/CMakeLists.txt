# The demo. consumer/ is a project of its own, built against an installed respool.
find_path(PNG_HEADERS png.h REQUIRED)
find_library(PNG_LIBRARY png16 REQUIRED)
find_path(TURBOJPEG_HEADERS turbojpeg.h REQUIRED)
find_library(TURBOJPEG_LIBRARY turbojpeg REQUIRED)

add_executable(respool_demo demo/main.cpp demo/chart.cpp demo/image.cpp demo/layers.cpp)
target_include_directories(respool_demo SYSTEM PRIVATE ${PNG_HEADERS} ${TURBOJPEG_HEADERS})
target_link_libraries(respool_demo PRIVATE respool::respool ${PNG_LIBRARY} ${TURBOJPEG_LIBRARY})
respool_set_warnings(respool_demo)
