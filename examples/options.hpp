// The command line that the examples share.
#pragma once

#include <CLI/CLI.hpp>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <filesystem>
#include <string>

struct Options {
  int size = 0;
  std::filesystem::path output = ".";
};

// Calls example(options), and turns an error into a message and an exit status.
template <class Example>
int run(int argc, char** argv, const std::string& summary, int default_size, const Example& example) {
  Options options{default_size};
  CLI::App app(summary);
  app.add_option("--size", options.size, "Cells across")->check(CLI::Range(8, 1 << 20))->capture_default_str();
  app.add_option("--output", options.output, "Folder for the pictures")->capture_default_str();
  CLI11_PARSE(app, argc, argv);
  try {
    std::filesystem::create_directories(options.output);
    example(options);
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return EXIT_FAILURE;
  }
}
