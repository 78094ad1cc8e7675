/* Marks the symbols that the shared library exports. Shared by the C and C++ interfaces. */
#ifndef RESPOOL_EXPORT_H_
#define RESPOOL_EXPORT_H_

#if defined(__GNUC__) && !defined(RESPOOL_STATIC)
#define RESPOOL_API __attribute__((visibility("default")))
#else
#define RESPOOL_API
#endif

#endif /* RESPOOL_EXPORT_H_ */
