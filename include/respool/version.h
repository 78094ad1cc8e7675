/* The version of these headers, for C and C++. respool_version() and respool::version() give that
 * of the library that is loaded. CMake and the Python package read their versions from this file.
 */
#ifndef RESPOOL_VERSION_H_
#define RESPOOL_VERSION_H_

#define RESPOOL_VERSION_MAJOR 0
#define RESPOOL_VERSION_MINOR 2
#define RESPOOL_VERSION_PATCH 0

#endif /* RESPOOL_VERSION_H_ */
