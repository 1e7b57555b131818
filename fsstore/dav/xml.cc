#include "fsstore/dav/xml.h"

#include <utf8proc.h>

#include <algorithm>
#include <cstdint>
#include <pugixml.hpp>
#include <set>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "stoa/status.h"

namespace stoa::fsstore::dav {
namespace {

constexpr char kXmlSpace[] = "http://www.w3.org/XML/1998/namespace";
constexpr char kXmlnsSpace[] = "http://www.w3.org/2000/xmlns/";

// XML 1.0's productions Char, NameStartChar less the colon, and what NameChar
// adds to that.
using Characters = std::pair<int32_t, int32_t>;
constexpr Characters kText[] = {{0x20, 0xD7FF},
                                {'\t', '\n'},
                                {'\r', '\r'},
                                {0xE000, 0xFFFD},
                                {0x10000, 0x10FFFF}};
constexpr Characters kNameStart[] = {
    {'a', 'z'},       {'A', 'Z'},       {'_', '_'},        {0xC0, 0xD6},
    {0xD8, 0xF6},     {0xF8, 0x2FF},    {0x370, 0x37D},    {0x37F, 0x1FFF},
    {0x200C, 0x200D}, {0x2070, 0x218F}, {0x2C00, 0x2FEF},  {0x3001, 0xD7FF},
    {0xF900, 0xFDCF}, {0xFDF0, 0xFFFD}, {0x10000, 0xEFFFF}};
constexpr Characters kNameRest[] = {
    {'0', '9'}, {'-', '.'}, {0xB7, 0xB7}, {0x300, 0x36F}, {0x203F, 0x2040}};

bool Among(absl::Span<const Characters> ranges, int32_t character) {
  return std::any_of(ranges.begin(), ranges.end(), [&](Characters range) {
    return range.first <= character && character <= range.second;
  });
}

// Returns -1 for a byte that is not UTF-8.
int32_t TakeCharacter(absl::string_view& text) {
  int32_t character = -1;
  const utf8proc_ssize_t bytes = utf8proc_iterate(
      reinterpret_cast<const uint8_t*>(text.data()), text.size(), &character);
  text.remove_prefix(bytes > 0 ? bytes : 1);
  return character;
}

bool IsText(absl::string_view text) {
  while (!text.empty()) {
    if (!Among(kText, TakeCharacter(text))) return false;
  }
  return true;
}

bool IsNamePart(absl::string_view text) {
  if (text.empty() || !Among(kNameStart, TakeCharacter(text))) return false;
  while (!text.empty()) {
    const int32_t next = TakeCharacter(text);
    if (!Among(kNameStart, next) && !Among(kNameRest, next)) return false;
  }
  return true;
}

absl::string_view PrefixOf(absl::string_view name) {
  const size_t colon = name.find(':');
  return colon == absl::string_view::npos ? "" : name.substr(0, colon);
}

absl::string_view LocalOf(absl::string_view name) {
  const size_t colon = name.find(':');
  return colon == absl::string_view::npos ? name : name.substr(colon + 1);
}

bool IsDeclaration(absl::string_view attribute) {
  return attribute == "xmlns" || PrefixOf(attribute) == "xmlns";
}

// Empty if the prefix is not bound.
absl::string_view SpaceOf(pugi::xml_node node, absl::string_view prefix) {
  if (prefix == "xml") return kXmlSpace;
  const std::string declaration =
      prefix.empty() ? "xmlns" : absl::StrCat("xmlns:", prefix);
  for (; node; node = node.parent()) {
    if (const pugi::xml_attribute found = node.attribute(declaration.c_str())) {
      return found.value();
    }
  }
  return "";
}

absl::Status Malformed(absl::string_view reason) {
  return absl::InvalidArgumentError(
      absl::StrCat("the body is not XML that we take: ", reason));
}

absl::Status CheckName(pugi::xml_node scope, absl::string_view name) {
  if (name.size() > kMaxXmlNameBytes) {
    return Malformed(
        absl::StrCat("a name is longer than ", kMaxXmlNameBytes, " bytes"));
  }
  const bool prefixed = absl::StrContains(name, ':');
  if (!IsNamePart(LocalOf(name)) || (prefixed && !IsNamePart(PrefixOf(name)))) {
    return Malformed(absl::StrCat(name, " is no name"));
  }
  if (prefixed && !IsDeclaration(name) &&
      SpaceOf(scope, PrefixOf(name)).empty()) {
    return Malformed(absl::StrCat("the prefix of ", name, " is not declared"));
  }
  return absl::OkStatus();
}

absl::Status CheckDeclaration(absl::string_view name, absl::string_view space) {
  if (space.size() > kMaxXmlNameBytes) {
    return Malformed(absl::StrCat("a namespace is longer than ",
                                  kMaxXmlNameBytes, " bytes"));
  }
  if ((space.empty() && name != "xmlns") || name == "xmlns:xmlns" ||
      space == kXmlnsSpace || (space == kXmlSpace) != (name == "xmlns:xml") ||
      space.find_first_of(" \t\r\n") != absl::string_view::npos) {
    return Malformed(absl::StrCat(name, " cannot be \"", space, "\""));
  }
  return absl::OkStatus();
}

// Comes first, so that it bounds the work of the other checks.
absl::Status CheckSize(pugi::xml_node element, int depth, int64_t& parts) {
  parts +=
      1 + std::distance(element.attributes_begin(), element.attributes_end());
  if (depth > kMaxXmlDepth) {
    return Malformed(absl::StrCat("it nests deeper than ", kMaxXmlDepth));
  }
  if (parts > kMaxXmlParts) {
    return Malformed(absl::StrCat("it has more than ", kMaxXmlParts,
                                  " elements and attributes"));
  }
  for (const pugi::xml_node child : element) {
    if (child.type() != pugi::node_element) continue;
    STOA_RETURN_IF_ERROR(CheckSize(child, depth + 1, parts));
  }
  return absl::OkStatus();
}

absl::Status CheckText(absl::string_view text) {
  return IsText(text) ? absl::OkStatus()
                      : Malformed("it has a character that XML forbids");
}

// What pugixml lets through would end up in other users' listings.
absl::Status CheckWellFormed(pugi::xml_node element) {
  if (PrefixOf(element.name()) == "xmlns") {
    return Malformed("an element has the prefix xmlns");
  }
  STOA_RETURN_IF_ERROR(CheckName(element, element.name()));
  std::set<std::pair<absl::string_view, absl::string_view>> seen;
  for (const pugi::xml_attribute attribute : element.attributes()) {
    const absl::string_view name = attribute.name();
    STOA_RETURN_IF_ERROR(CheckName(element, name));
    STOA_RETURN_IF_ERROR(CheckText(attribute.value()));
    absl::string_view space;
    if (IsDeclaration(name)) {
      STOA_RETURN_IF_ERROR(CheckDeclaration(name, attribute.value()));
      space = kXmlnsSpace;
    } else if (!PrefixOf(name).empty()) {
      space = SpaceOf(element, PrefixOf(name));
    }
    if (!seen.emplace(space, LocalOf(name)).second) {
      return Malformed(absl::StrCat("the attribute ", name, " is repeated"));
    }
  }
  for (const pugi::xml_node child : element) {
    STOA_RETURN_IF_ERROR(child.type() == pugi::node_element
                             ? CheckWellFormed(child)
                             : CheckText(child.value()));
  }
  return absl::OkStatus();
}

void WriteAttribute(pugi::xml_attribute attribute, std::string& out) {
  absl::StrAppend(&out, " ", attribute.name(), "=\"",
                  XmlText(attribute.value()), "\"");
}

// All but "<NAME".
void WriteAfterName(pugi::xml_node element, std::string& out) {
  for (const pugi::xml_attribute attribute : element.attributes()) {
    WriteAttribute(attribute, out);
  }
  out += '>';
  for (const pugi::xml_node child : element) {
    if (child.type() == pugi::node_element) {
      absl::StrAppend(&out, "<", child.name());
      WriteAfterName(child, out);
    } else {
      out += XmlText(child.value());
    }
  }
  absl::StrAppend(&out, "</", element.name(), ">");
}

}  // namespace

std::string XmlName::Wrap(absl::string_view content) const {
  std::string tag = local;
  std::string declaration;
  if (space == kDav) {
    tag.insert(0, "D:");
  } else if (space == kXmlSpace) {
    tag.insert(0, "xml:");
  } else if (!space.empty()) {
    tag.insert(0, "Z:");
    declaration = absl::StrCat(" xmlns:Z=\"", XmlText(space), "\"");
  }
  if (content.empty()) return absl::StrCat("<", tag, declaration, "/>");
  return absl::StrCat("<", tag, declaration, ">", content, "</", tag, ">");
}

XmlName XmlElement::name() const {
  const pugi::xml_node node(node_);
  return {std::string(SpaceOf(node, PrefixOf(node.name()))),
          std::string(LocalOf(node.name()))};
}

bool XmlElement::Is(absl::string_view local) const {
  const pugi::xml_node node(node_);
  return LocalOf(node.name()) == local &&
         SpaceOf(node, PrefixOf(node.name())) == kDav;
}

std::vector<XmlElement> XmlElement::children() const {
  std::vector<XmlElement> elements;
  for (const pugi::xml_node child : pugi::xml_node(node_)) {
    if (child.type() != pugi::node_element) continue;
    elements.push_back(XmlElement(child.internal_object()));
  }
  return elements;
}

std::optional<XmlElement> XmlElement::Child(absl::string_view local) const {
  for (const XmlElement child : children()) {
    if (child.Is(local)) return child;
  }
  return std::nullopt;
}

std::string XmlElement::text() const {
  std::string text;
  for (const pugi::xml_node child : pugi::xml_node(node_)) {
    text += child.value();
  }
  return text;
}

std::string XmlElement::Detached() const {
  const pugi::xml_node element(node_);
  std::string rest;
  WriteAfterName(element, rest);

  std::string out = absl::StrCat("<", element.name());
  std::set<absl::string_view> hidden;  // By an element further in.
  for (pugi::xml_node node = element; node; node = node.parent()) {
    for (const pugi::xml_attribute attribute : node.attributes()) {
      const absl::string_view name = attribute.name();
      if (!hidden.insert(name).second || node == element) continue;
      // A prefix may also be used in text, as by XPath.
      if (name == "xml:lang" || name == "xmlns" ||
          (IsDeclaration(name) &&
           absl::StrContains(rest, absl::StrCat(LocalOf(name), ":")))) {
        WriteAttribute(attribute, out);
      }
    }
  }
  return out + rest;
}

absl::StatusOr<XmlDocument> XmlDocument::Parse(absl::string_view text,
                                               absl::string_view root) {
  XmlDocument parsed;
  parsed.document_ = std::make_shared<pugi::xml_document>();
  const pugi::xml_parse_result result = parsed.document_->load_buffer(
      text.data(), text.size(),
      pugi::parse_default | pugi::parse_ws_pcdata | pugi::parse_doctype);
  if (!result) {
    return Malformed(
        absl::StrCat(result.description(), " at byte ", result.offset));
  }
  const pugi::xml_node element = parsed.document_->document_element();
  for (const pugi::xml_node node : *parsed.document_) {
    if (node.type() == pugi::node_doctype) return Malformed("it has a DTD");
    if (node != element) return Malformed("it has more than one root");
  }
  int64_t parts = 0;
  STOA_RETURN_IF_ERROR(CheckSize(element, 1, parts));
  STOA_RETURN_IF_ERROR(CheckWellFormed(element));
  if (!parsed.root().Is(root)) {
    return Malformed(absl::StrCat("its root is not DAV:", root));
  }
  return parsed;
}

XmlElement XmlDocument::root() const {
  return XmlElement(document_->document_element().internal_object());
}

std::string XmlText(absl::string_view text) {
  std::string out;
  out.reserve(text.size());
  while (!text.empty()) {
    const char* start = text.data();
    const int32_t character = TakeCharacter(text);
    if (!Among(kText, character)) {
      out += "\uFFFD";
    } else if (character < ' ' || character == '<' || character == '>' ||
               character == '&' || character == '"') {
      absl::StrAppend(&out, "&#", character, ";");
    } else {
      out.append(start, text.data());
    }
  }
  return out;
}

apps::http::Response XmlResponse(int status, absl::string_view body) {
  apps::http::Response response;
  response.status = status;
  response.body =
      absl::StrCat("<?xml version=\"1.0\" encoding=\"utf-8\"?>\n", body);
  // Dead properties are users' XML, which a browser must never render.
  response.Set("Content-Type", "application/xml; charset=utf-8")
      .Set("Content-Security-Policy", "sandbox; default-src 'none'");
  return response;
}

}  // namespace stoa::fsstore::dav
