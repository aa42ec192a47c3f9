ptxkit_library(dropin_settings SOURCES settings.cpp PUBLIC ptxkit::emulator PRIVATE nlohmann_json::nlohmann_json)
