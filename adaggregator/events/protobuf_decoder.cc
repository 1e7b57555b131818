#include "adaggregator/events/protobuf_decoder.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/dynamic_message.h>

#include <cerrno>
#include <charconv>
#include <fstream>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "adaggregator/text.h"
#include "stoa/status.h"

namespace stoa::ads {
namespace {

namespace pb = google::protobuf;
using pb::FieldDescriptor;
using Path = std::vector<const FieldDescriptor*>;

// Keeps the library from printing them.
class FirstError : public pb::DescriptorPool::ErrorCollector {
 public:
  void AddError(const std::string& file, const std::string& /*element*/,
                const pb::Message* /*descriptor*/, ErrorLocation /*location*/,
                const std::string& message) override {
    if (text.empty()) text = Displayable(absl::StrCat(file, ": ", message));
  }

  std::string text;
};

const FieldDescriptor* FindField(const pb::Descriptor& type,
                                 const std::string& name) {
  if (const FieldDescriptor* exact = type.FindFieldByName(name)) return exact;
  for (int i = 0; i < type.field_count(); ++i) {
    if (SameName(type.field(i)->name(), name)) return type.field(i);
  }
  return nullptr;
}

absl::Status NoSuchField(const pb::Descriptor& type, const std::string& name) {
  std::vector<std::string> fields(type.field_count());
  for (int i = 0; i < type.field_count(); ++i)
    fields[i] = type.field(i)->name();
  return absl::InvalidArgumentError(
      absl::StrFormat("message %s has no field %s; it has %s", type.full_name(),
                      Quoted(name), absl::StrJoin(fields, ", ")));
}

// Of a Timestamp or a wrapper, the field that matters.
const FieldDescriptor* Content(const pb::Descriptor& type) {
  const bool wraps = type.file()->name() == "google/protobuf/wrappers.proto" ||
                     type.full_name() == "google.protobuf.Timestamp";
  return wraps ? type.FindFieldByNumber(1) : nullptr;
}

absl::StatusOr<Path> FindPath(const pb::Descriptor* type,
                              const std::string& name) {
  const auto problem = [&name](absl::string_view what) {
    return absl::InvalidArgumentError(
        absl::StrCat("field ", Quoted(name), " ", what));
  };
  Path path;
  for (const absl::string_view part : absl::StrSplit(name, '.')) {
    if (type == nullptr) return problem("goes through what is no message");
    const FieldDescriptor* field = FindField(*type, std::string(part));
    if (field == nullptr) return NoSuchField(*type, std::string(part));
    if (field->is_repeated()) return problem("is repeated");
    path.push_back(field);
    type = field->message_type();
  }
  if (type != nullptr) {
    if (Content(*type) == nullptr) {
      return problem("is a message, not text or a number");
    }
    path.push_back(Content(*type));
  }
  return path;
}

std::string DecimalText(double number) {
  char digits[400];  // Enough for any double without an exponent.
  return {digits, std::to_chars(digits, std::end(digits), number,
                                std::chars_format::fixed)
                      .ptr};
}

std::string TextOf(const pb::Message& message, const FieldDescriptor* field) {
  const pb::Reflection& read = *message.GetReflection();
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_INT32:
      return absl::StrCat(read.GetInt32(message, field));
    case FieldDescriptor::CPPTYPE_INT64:
      return absl::StrCat(read.GetInt64(message, field));
    case FieldDescriptor::CPPTYPE_UINT32:
      return absl::StrCat(read.GetUInt32(message, field));
    case FieldDescriptor::CPPTYPE_UINT64:
      return absl::StrCat(read.GetUInt64(message, field));
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return DecimalText(read.GetDouble(message, field));
    case FieldDescriptor::CPPTYPE_FLOAT:
      return DecimalText(read.GetFloat(message, field));
    case FieldDescriptor::CPPTYPE_BOOL:
      return read.GetBool(message, field) ? "true" : "false";
    case FieldDescriptor::CPPTYPE_ENUM: {
      const int number = read.GetEnumValue(message, field);
      const auto* value = field->enum_type()->FindValueByNumber(number);
      return value != nullptr ? value->name() : absl::StrCat(number);
    }
    default:
      return read.GetString(message, field);
  }
}

// Empty if something on the way is absent. A plain field of proto3 never is.
std::string TextAt(const pb::Message* message, const Path& path) {
  for (const FieldDescriptor* field : path) {
    const pb::Reflection& read = *message->GetReflection();
    if (field->has_presence() && !field->has_default_value() &&
        !read.HasField(*message, field)) {
      break;
    }
    if (field->message_type() == nullptr) return TextOf(*message, field);
    message = &read.GetMessage(*message, field);
  }
  return "";
}

class ProtobufDecoder final : public FieldDecoder {
 public:
  absl::Status Load(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    if (!file) return absl::ErrnoToStatus(errno, "cannot open it");
    pb::FileDescriptorSet set;
    if (!set.ParseFromIstream(&file) || set.file().empty()) {
      return NotASet("it is not a descriptor set");
    }
    for (const pb::FileDescriptorProto& proto : set.file()) {
      FirstError error;
      const auto* built = pool_.BuildFileCollectingErrors(proto, &error);
      if (built == nullptr) return NotASet(error.text);
      last_file_ = built;
    }
    return absl::OkStatus();
  }

  absl::Status Choose(const std::string& message, const FieldNames& names) {
    const pb::Descriptor* type = pool_.FindMessageTypeByName(message);
    if (type == nullptr) type = last_file_->FindMessageTypeByName(message);
    if (type == nullptr) return NoSuchMessage(message);
    message_.reset(factory_.GetPrototype(type)->New());
    for (int i = 0; i < kFieldCount; ++i) {
      if (names[i].empty()) continue;
      STOA_ASSIGN_OR_RETURN(paths_[i], FindPath(type, names[i]));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<FieldValues> Decode(absl::string_view record) override {
    // It would print a line for each text that is not UTF-8.
    const pb::LogSilencer silence;
    if (!message_->ParsePartialFromArray(record.data(),
                                         static_cast<int>(record.size()))) {
      return absl::InvalidArgumentError(
          absl::StrCat(Quoted(record), " is not a Protobuf message ",
                       message_->GetTypeName()));
    }
    FieldValues values;
    for (int i = 0; i < kFieldCount; ++i) {
      values[i] = texts_[i] = TextAt(message_.get(), paths_[i]);
    }
    return values;
  }

 private:
  static absl::Status NotASet(absl::string_view reason) {
    return absl::InvalidArgumentError(absl::StrCat(
        reason,
        "; make one with: protoc --include_imports --descriptor_set_out=FILE"));
  }

  absl::Status NoSuchMessage(const std::string& message) const {
    std::vector<std::string> known(last_file_->message_type_count());
    for (int i = 0; i < std::ssize(known); ++i) {
      known[i] = last_file_->message_type(i)->full_name();
    }
    return absl::InvalidArgumentError(absl::StrFormat(
        "there is no message %s; %s has %s", Quoted(message),
        Displayable(last_file_->name()), absl::StrJoin(known, ", ")));
  }

  pb::DescriptorPool pool_;
  const pb::FileDescriptor* last_file_ =
      nullptr;  // The others are its imports.
  pb::DynamicMessageFactory factory_;
  std::unique_ptr<pb::Message> message_;
  std::array<Path, kFieldCount> paths_;
  std::array<std::string, kFieldCount> texts_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<FieldDecoder>> MakeProtobufDecoder(
    const std::string& descriptor_set, const std::string& message,
    const FieldNames& names) {
  auto decoder = std::make_unique<ProtobufDecoder>();
  STOA_RETURN_IF_ERROR(
      WithContext(decoder->Load(descriptor_set), Displayable(descriptor_set)));
  STOA_RETURN_IF_ERROR(decoder->Choose(message, names));
  return decoder;
}

}  // namespace stoa::ads
