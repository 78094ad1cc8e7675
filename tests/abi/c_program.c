#include <respool/respool.h>

int main(void) { return *respool_version() == '\0'; }
