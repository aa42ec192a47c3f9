// The syntax tree. Nodes lie in arrays and refer to each other by index, and to the source by offset.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "ptxkit/diagnostics/source.h"
#include "ptxkit/parser/types.h"

namespace ptxkit {

/// An index that refers to nothing.
inline constexpr std::uint32_t kNone = UINT32_MAX;

/// Consecutive elements of one of the arrays.
struct Range {
  std::uint32_t first = 0;
  std::uint32_t count = 0;

  [[nodiscard]] std::uint32_t end() const { return first + count; }
};

template <typename T>
std::span<const T> slice(const std::vector<T>& items, Range range) {
  return {items.data() + range.first, range.count};
}

}  // namespace ptxkit

namespace ptxkit::syntax {

// clang-format off
#define PTXKIT_EXPR_KINDS(X)                                                                    \
  X(Name)        /* %r1, L0, _, and in debug data .debug_str */                                 \
  X(Integer)     /* value() holds it */                                                         \
  X(Float32)     /* 0f3F800000; value() holds its bits */                                       \
  X(Float64)     /* 1.5, 0d...; value() holds its bits */                                       \
  X(String)                                                                                     \
  X(DecimalList) /* `1, 2, 3` inside an initialiser, left as text; value() is their number */   \
  X(Member)      /* child.x; the selector is the text after the span's last dot */              \
  X(Unary)                                                                                      \
  X(Binary)                                                                                     \
  X(Conditional) /* a ? b : c */                                                                \
  X(Index)       /* a[b] */                                                                     \
  X(Apply)       /* generic(a), 0xFF(a) */                                                      \
  X(Field)       /* name = value, in the initialiser of a texture or sampler */                 \
  X(Parens)      /* (a), and the lists of a call */                                             \
  X(Brackets)    /* [a], [a, {x, y}] */                                                         \
  X(Braces)      /* {a, b} */

//  enumerator  spelling  binding strength (0 for unary operators)
#define PTXKIT_OPERATORS(X)                                                                     \
  X(None, "", 0) X(Plus, "+", 0) X(Negate, "-", 0) X(Not, "!", 0) X(Complement, "~", 0)         \
  X(ToSigned, "(.s64)", 0) X(ToUnsigned, "(.u64)", 0)                                           \
  X(Multiply, "*", 10) X(Divide, "/", 10) X(Remainder, "%", 10) X(Add, "+", 9) X(Subtract, "-", 9) \
  X(ShiftLeft, "<<", 8) X(ShiftRight, ">>", 8)                                                  \
  X(Less, "<", 7) X(Greater, ">", 7) X(LessEqual, "<=", 7) X(GreaterEqual, ">=", 7)             \
  X(Equal, "==", 6) X(NotEqual, "!=", 6) X(BitAnd, "&", 5) X(BitXor, "^", 4) X(BitOr, "|", 3)   \
  X(And, "&&", 2) X(Or, "||", 1)

//  enumerator       directive            what `items` refers to
#define PTXKIT_STATEMENT_KINDS(X)                                                               \
  X(Instruction,     "")                  /* exprs: operands; a guard lies just before them */  \
  X(Label,           "")                                                                        \
  X(Variables,       "")                  /* variables */                                       \
  X(Function,        "")                  /* functions: one */                                  \
  X(OpenBlock,       "")                                                                        \
  X(CloseBlock,      "")                                                                        \
  X(Data,            "")                  /* exprs; `head` is .b8, .b16, ... */                 \
  X(Unknown,         "")                  /* nothing: a directive of a newer PTX */             \
  X(Broken,          "")                  /* nothing: the text around a syntax error */         \
  X(Prototype,       "callprototype")     /* functions: one */                                  \
  X(Section,         "section")           /* statements: Label and Data */                      \
  X(MetadataSection, "metadata_section")  /* nothing: it is kept as written */                  \
  X(SourceSection,   "nv_intermediate_source_section")  /* likewise */                          \
  X(Version,         "version")           /* exprs, as for all below */                         \
  X(Target,          "target")                                                                  \
  X(AddressSize,     "address_size")                                                            \
  X(File,            "file")              /* index, name [, time [, size]] */                   \
  X(Loc,             "loc")               /* file, line, column [, name, file, line, column] */ \
  X(LocIntermediate, "loc_intermediate")  /* file, line, column */                              \
  X(Pragma,          "pragma")                                                                  \
  X(Alias,           "alias")                                                                   \
  X(BranchTargets,   "branchtargets")                                                           \
  X(CallTargets,     "calltargets")                                                             \
  X(MaxNReg,         "maxnreg")                                                                 \
  X(MaxNTid,         "maxntid")                                                                 \
  X(ReqNTid,         "reqntid")                                                                 \
  X(MinNCtaPerSm,    "minnctapersm")                                                            \
  X(MaxNCtaPerSm,    "maxnctapersm")                                                            \
  X(MinPerCtaMemory, "minperctamemory")                                                         \
  X(ReqNCtaPerCluster, "reqnctapercluster")                                                     \
  X(MaxClusterRank,  "maxclusterrank")                                                          \
  X(ExplicitCluster, "explicitcluster")                                                         \
  X(BlocksAreClusters, "blocksareclusters")                                                     \
  X(Language,        "language")                                                                \
  X(NoReturn,        "noreturn")                                                                \
  X(AbiPreserve,     "abi_preserve")                                                            \
  X(AbiPreserveControl, "abi_preserve_control")
// clang-format on

#define PTXKIT_ENUMERATOR(name, ...) name,
enum class ExprKind : std::uint8_t { PTXKIT_EXPR_KINDS(PTXKIT_ENUMERATOR) };
enum class Operator : std::uint8_t { PTXKIT_OPERATORS(PTXKIT_ENUMERATOR) };
enum class StatementKind : std::uint8_t { PTXKIT_STATEMENT_KINDS(PTXKIT_ENUMERATOR) };
#undef PTXKIT_ENUMERATOR

enum class Linkage : std::uint8_t { Internal, Visible, Extern, Weak, Common };

std::string_view name_of(Operator op);
std::string_view name_of(Linkage linkage);
/// The directive's name without its dot; empty for statements that have none.
std::string_view directive_of(StatementKind kind);

struct Expr {
  ExprKind kind = ExprKind::Name;
  Operator op = Operator::None;
  bool is_unsigned = false;  ///< An Integer with a `U`, or too large for .s64.
  Span span;
  Range children;  ///< Literals keep their value here instead.

  [[nodiscard]] bool is_leaf() const { return kind < ExprKind::Member; }
  [[nodiscard]] std::uint64_t value() const { return children.first | std::uint64_t{children.count} << 32; }
  void set_value(std::uint64_t bits) {
    children = {static_cast<std::uint32_t>(bits), static_cast<std::uint32_t>(bits >> 32)};
  }
};

struct Statement {
  StatementKind kind = StatementKind::Instruction;
  bool has_guard = false;
  Span span;
  Span head;  ///< An instruction's opcode and modifiers; the name of a label, section or list of targets.
  Range items;

  /// Its text is all that the tree has of it.
  [[nodiscard]] bool is_unparsed() const {
    return kind == StatementKind::Unknown || kind == StatementKind::Broken || kind == StatementKind::MetadataSection ||
           kind == StatementKind::SourceSection;
  }
};

/// `.attribute(...)`
struct Attributes {
  bool managed = false;
  Range unified;  ///< exprs: the two halves of a UUID, if given.
};

/// One declared name. Those of one statement repeat what they share.
struct Variable {
  Span span;  ///< From the start of the statement to the end of this name's part.
  Span name;
  Linkage linkage = Linkage::Internal;
  Space space = Space::Reg;
  Type type = Type::None;
  std::uint8_t vector_size = 1;
  bool is_pointer = false;  ///< `.ptr`
  Space pointee_space = Space::Generic;
  std::uint32_t pointee_alignment = kNone;
  std::uint32_t alignment = kNone;
  std::uint32_t bank = kNone;         ///< `.const[2]`
  std::uint32_t name_count = kNone;   ///< `%r<8>`
  std::uint32_t initializer = kNone;  ///< An index into exprs.
  Range dimensions;                   ///< exprs: Integers; `[]` is 0.
  Attributes attributes;
  Span unknown_attributes;  ///< Those of a newer PTX, as written.
};

/// A kernel, a function, the declaration of either, or a `.callprototype`.
struct Function {
  Span span;
  Span name;
  Linkage linkage = Linkage::Internal;
  bool is_entry = false;
  bool has_body = false;
  bool has_parameter_list = false;
  Attributes attributes;
  Range results;     ///< variables
  Range parameters;  ///< variables
  Range directives;  ///< function_directives
  Range body;        ///< statements, without the outer braces. Nested blocks are OpenBlock and CloseBlock.
};

struct Tree {
  const SourceFile* source = nullptr;
  std::vector<Statement> top_level;
  std::vector<Statement> statements;
  std::vector<Statement> function_directives;
  std::vector<Function> functions;
  std::vector<Variable> variables;
  std::vector<Expr> exprs;
  std::vector<Span> comments;
  bool has_broken_statements = false;
  /// The directives and attributes that a file newer than kNewestVersion has, and that the grammar lacks.
  std::vector<Span> unknown_words;

  [[nodiscard]] std::string_view text(Span span) const { return source->text(span); }
  [[nodiscard]] std::span<const Expr> children(const Expr& expr) const { return slice(exprs, expr.children); }
  [[nodiscard]] std::span<const Expr> arguments(const Statement& statement) const {
    return slice(exprs, statement.items);
  }
  [[nodiscard]] const Expr& guard(const Statement& statement) const { return exprs[statement.items.first - 1]; }
  /// A Member's selector, without its dot.
  [[nodiscard]] std::string_view selector(const Expr& member) const {
    const std::string_view whole = text(member.span);
    return whole.substr(whole.rfind('.') + 1);
  }
  /// The text of a String between its quotes.
  [[nodiscard]] std::string_view contents(const Expr& string) const {
    return text({string.span.begin + 1, string.span.end - 1});
  }
  /// An instruction's opcode and modifiers, without the spaces and comments that may lie between them.
  [[nodiscard]] std::string mnemonic(const Statement& instruction) const;
};

}  // namespace ptxkit::syntax
