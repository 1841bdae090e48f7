#include <filesystem>
#include <string>
#include <vector>

#include "cli/kettle_command.h"

int main(int count, char** words) {
  const std::vector<std::string> arguments(words + 1, words + count);
  return samovar::pan_main(arguments);
}
