// The linker sends the registration of every static's destructor in our shared libraries here, where it is dropped.
extern "C" int __wrap___cxa_atexit(void (*)(void*), void*, void*) { return 0; }
