/* Marks the symbols that the shared library exports. Shared by the C and C++ interfaces. */
#ifndef RESPOOL_EXPORT_H_
#define RESPOOL_EXPORT_H_

#if defined(RESPOOL_STATIC)
#define RESPOOL_API
#elif defined(_WIN32) && defined(RESPOOL_EXPORTS)
#define RESPOOL_API __declspec(dllexport)
#elif defined(_WIN32)
#define RESPOOL_API __declspec(dllimport)
#elif defined(__GNUC__)
#define RESPOOL_API __attribute__((visibility("default")))
#else
#define RESPOOL_API
#endif

#endif /* RESPOOL_EXPORT_H_ */
