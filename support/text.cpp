#include "ptxkit/support/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <bitset>
#include <climits>
#include <locale>
#include <numeric>
#include <utility>

#include "ptxkit/support/log_commands.h"

namespace ptxkit {
namespace {

constexpr std::size_t kLongestQuote = 160;

// Edit distance in which swapping two neighbours counts as one edit.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> before(b.size() + 1);
  std::vector<std::size_t> previous(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    before.swap(previous);
    previous.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) row[j] = std::min(row[j], before[j - 2] + 1);
    }
  }
  return row.back();
}

// 0 if the text does not start with one.
std::size_t utf8_character_length(std::string_view text) {
  static const auto& utf8 = std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
  const auto* const first = reinterpret_cast<const char8_t*>(text.data());
  std::mbstate_t state{};
  return utf8.length(state, first, first + text.size(), 1);
}

}  // namespace

bool would_open_log_command(std::string_view before) {
  constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  return before.substr(0, before.find_last_not_of(kLetters) + 1).ends_with("##");
}

std::string printable_path_line(std::string_view line) {
  const std::string shown = printable(line);
  const std::size_t first = shown.find_first_not_of(' ');
  return first != std::string::npos && shown.compare(first, 2, "::") == 0 ? "./" + shown : shown;
}

std::string printable(std::string_view text) {
  const auto is_ascii = [](char byte) { return (byte & 0x80) == 0; };
  std::string result;
  for (const auto* at = text.begin(); at != text.end();) {
    const std::string_view rest(at, text.end());
    if (const std::size_t length = is_ascii(*at) ? 0 : utf8_character_length(rest); length > 0) {
      // fmt escapes further controls, and the marks that reorder a line. Version 8 does so only within a range, which
      // adds brackets and quotes, and only for valid UTF-8.
      const std::string quoted = fmt::format("{}", std::array{rest.substr(0, length)});
      result.append(quoted, 2, quoted.size() - 4);
      at += length;
    } else if (*at < ' ' || *at > '~' || (*at == '[' && would_open_log_command(result))) {
      result += fmt::format("\\x{:02x}", static_cast<unsigned char>(*at++));
    } else {
      result += *at++;
    }
  }
  return result;
}

bool matches(const std::string& pattern, const std::string& text) {
  return fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

std::string quote(std::string_view text) {
  return fmt::format("'{}{}'", text.substr(0, kLongestQuote), text.size() > kLongestQuote ? "..." : "");
}

std::string one_of(std::span<const std::string> choices) {
  if (choices.size() < 2) return choices.empty() ? "" : choices.front();
  return fmt::format("{} or {}", fmt::join(choices.first(choices.size() - 1), ", "), choices.back());
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string_view nearest_spelling(std::string_view word, std::span<const std::string_view> candidates) {
  if (word.size() > kLongestQuote) return {};
  std::string_view best;
  std::size_t best_distance = std::max<std::size_t>(1, word.size() / 3) + 1;
  for (const std::string_view candidate : candidates) {
    if (std::max(word.size(), candidate.size()) - std::min(word.size(), candidate.size()) >= best_distance) continue;
    const std::size_t distance = edit_distance(word, candidate);
    if (distance > 0 && distance < best_distance) {
      best = candidate;
      best_distance = distance;
    }
  }
  return best;
}

std::string did_you_mean(std::string_view word, std::span<const std::string_view> candidates) {
  const std::string_view nearest = nearest_spelling(word, candidates);
  return nearest.empty() ? "" : fmt::format("did you mean {}?", quote(nearest));
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  std::bitset<UCHAR_MAX + 1> separates;
  for (const unsigned char letter : separators) separates.set(letter);
  const auto is_separator = [&](unsigned char letter) { return separates[letter]; };
  for (const auto* begin = text.begin(); (begin = std::find_if_not(begin, text.end(), is_separator)) != text.end();)
    begin += pieces.emplace_back(begin, std::find_if(begin, text.end(), is_separator)).size();
  return pieces;
}

}  // namespace ptxkit
