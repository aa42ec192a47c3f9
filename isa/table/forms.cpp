// Reads the rows' modifiers, gates and conditions into Forms, once.
#include <algorithm>
#include <map>
#include <mutex>

#include "ptxkit/support/text.h"
#include "table/row.h"

namespace ptxkit::isa {
namespace {

void add_choices(std::vector<Choice>& choices, std::string_view list, Gate inherited) {
  for (const std::string_view item : split(list, "|")) {
    const std::size_t at = item.find('@');
    const Gate gate = at == std::string_view::npos ? inherited : Gate(item.substr(at + 1));
    if (item.starts_with('$')) {
      add_choices(choices, set_named(item.substr(1, at - 1)), gate);
    } else {
      choices.push_back({item.substr(0, at), gate});
    }
  }
}

std::vector<std::string_view> words_of(std::string_view list) {
  std::vector<Choice> choices;
  add_choices(choices, list, {});
  std::vector<std::string_view> words(choices.size());
  std::ranges::transform(choices, words.begin(), &Choice::word);
  return words;
}

Slot read_slot(std::string_view text) {
  Slot slot{.is_optional = text.starts_with('{'), .was_optional = text.starts_with('(')};
  add_choices(slot.choices, slot.is_optional || slot.was_optional ? text.substr(1, text.size() - 2) : text, {});
  const Type type = type_named(slot.choices.front().word);
  slot.is_type = type != Type::None;
  return slot;
}

Condition read_condition(std::string_view text) {
  const std::size_t mark = text.find_first_of("-!@");
  Condition condition;
  for (const std::string_view list : split(text.substr(0, mark), "&")) condition.when.push_back(words_of(list));
  if (text[mark] == '@') {
    condition.kind = Condition::Kind::Gated;
    condition.gate = text.substr(mark + 1);
  } else {
    condition.kind = text[mark] == '!' ? Condition::Kind::Excludes : Condition::Kind::Needs;
    condition.words = words_of(text.substr(mark + (text[mark] == '!' ? 1 : 2)));
  }
  return condition;
}

Form read_row(const Row& row) {
  Form form{.row = &row};
  for (const std::string_view text : split(row.modifiers, " ")) {
    if (text.starts_with('=')) {
      form.implied.push_back(text.substr(1));
    } else {
      form.slots.push_back(read_slot(text));
    }
  }
  for (const std::string_view text : split(row.conditions, " ")) form.conditions.push_back(read_condition(text));
  Gate* gate = &form.gate;
  for (const std::string_view text : split(row.gate, " ")) {
    if (text == "until") {
      gate = &form.removed;
    } else {
      *gate = text;
    }
  }
  return form;
}

// A file uses few of the opcodes, and reading them all would take longer than linting most files.
struct Opcode {
  Op op = Op::Other;
  std::vector<const Row*> rows;
  std::once_flag is_read;
  std::span<Form> forms;  // Its part of the table, blank until read.
};

using Opcodes = std::map<std::string_view, Opcode>;

Opcodes list_opcodes() {
  Opcodes opcodes;
  for (const Rows rows :
       {integer_rows(), floating_rows(), compare_rows(), convert_rows(), memory_rows(), atomic_rows(),
        async_copy_rows(), tensor_copy_rows(), fabric_rows(), sparse_rows(), control_rows(), synchronization_rows(),
        matrix_rows(), wgmma_rows(), tcgen05_rows(), texture_rows(), video_rows()}) {
    for (const Row& row : rows) {
      for (const std::string_view name : split(row.names, "|")) opcodes[name].rows.push_back(&row);
    }
  }
  const auto assign = [&](Op op, std::string_view names) {
    for (const std::string_view name : split(names, "|")) opcodes.at(name).op = op;
  };
#define PTXKIT_ASSIGN(op, names) assign(Op::op, names);
  PTXKIT_OPCODES(PTXKIT_ASSIGN)
#undef PTXKIT_ASSIGN
  return opcodes;
}

// Each form exists once, since its address is its identity.
class FormTable {
 public:
  FormTable() {
    std::size_t count = 0;
    for (const auto& [name, opcode] : opcodes_) count += opcode.rows.size();
    forms_.resize(count);
    std::span<Form> rest = forms_;
    for (auto& [name, opcode] : opcodes_) {
      opcode.forms = rest.first(opcode.rows.size());
      rest = rest.subspan(opcode.rows.size());
    }
  }

  std::span<const Form> named(std::string_view name) {
    const auto found = opcodes_.find(name);
    if (found == opcodes_.end()) return {};
    Opcode& opcode = found->second;
    std::call_once(opcode.is_read, [&] {
      std::ranges::transform(opcode.rows, opcode.forms.begin(), [&](const Row* row) {
        Form form = read_row(*row);
        form.name = found->first;
        form.op = opcode.op;
        return form;
      });
    });
    return opcode.forms;
  }

  std::span<const Form> all() {
    for (const auto& [name, opcode] : opcodes_) named(name);
    return forms_;
  }

 private:
  Opcodes opcodes_ = list_opcodes();
  std::vector<Form> forms_;
};

FormTable& form_table() {
  static FormTable table;
  return table;
}

}  // namespace

std::span<const Form> forms_named(std::string_view name) { return form_table().named(name); }

std::span<const Form> all_forms() {
  static const std::span<const Form> all = form_table().all();
  return all;
}

bool has_word(const Signature& signature, std::string_view alternatives) {
  const std::vector<std::string_view> words = words_of(alternatives);
  return std::ranges::find_first_of(signature.words, words) != signature.words.end();
}

}  // namespace ptxkit::isa
