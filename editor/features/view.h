// A file in an editor, with the files whose names it can use.
#pragma once

#include <memory>
#include <optional>

#include "ptxkit/isa/special_registers.h"
#include "ptxkit/preprocessor/expand.h"
#include "written/names.h"

namespace ptxkit::editor {

/// Its parts point into each other, so it never moves.
struct IndexedFile {
  IndexedFile(std::string name, std::string text) : source(std::move(name), std::move(text)) {}
  IndexedFile(const IndexedFile&) = delete;

  /// The paths of its `#include`s.
  [[nodiscard]] std::vector<std::string> includes() const;

  SourceFile source;
  WrittenFile written{source};
  Names names{written};
};

struct Definition {
  const IndexedFile* file = nullptr;
  const Declared* declared = nullptr;
  std::uint32_t number = kNone;  ///< Of one name of a range.

  explicit operator bool() const { return declared != nullptr; }
};

struct Reference {
  const IndexedFile* file;
  const Mention* mention;
};

class View {
 public:
  /// The first file is the one being edited. `module` is its index or, for an include, that of a file that includes it.
  View(std::vector<std::shared_ptr<const IndexedFile>> files, std::size_t module, preprocessor::Options options);

  [[nodiscard]] const IndexedFile& file() const { return *files_.front(); }
  [[nodiscard]] std::span<const std::shared_ptr<const IndexedFile>> files() const { return files_; }
  [[nodiscard]] preprocessor::Expanded expanded() const;
  /// What the header says. Where it is silent, the newest PTX and Hopper.
  [[nodiscard]] isa::Platform platform() const;

  [[nodiscard]] Definition definition_of(const IndexedFile& in, const Mention& mention) const;
  [[nodiscard]] Definition definition_at(std::uint32_t offset) const;
  /// With the declarations. Of one name of a range, only its own; of the stem, all.
  [[nodiscard]] std::vector<Reference> references_to(const Definition& definition) const;
  /// All that a name could stand for where no scope around it declares it, the likeliest first.
  [[nodiscard]] std::vector<Definition> far_definitions(std::string_view name) const;

 private:
  std::vector<std::shared_ptr<const IndexedFile>> files_;
  std::size_t module_;
  preprocessor::Options options_;
  std::unordered_map<std::string_view, std::vector<Definition>> by_name_;
};

/// Null for any other name.
const isa::SpecialRegister* special_named(std::string_view name);

}  // namespace ptxkit::editor
