#pragma once

namespace stoa {

// A doubly linked list that neither owns its items nor allocates. An item
// derives from Link, and is in one list at a time. Not thread-safe.
template <typename T>
class IntrusiveList {
 public:
  class Link {
    friend IntrusiveList;
    T* previous_ = nullptr;
    T* next_ = nullptr;
  };

  // Null at the end.
  T* front() const { return front_; }
  static T* Next(const Link& item) { return item.next_; }

  void PushBack(T& item) {
    LinkOf(item).previous_ = back_;
    LinkOf(item).next_ = nullptr;
    (back_ != nullptr ? LinkOf(*back_).next_ : front_) = &item;
    back_ = &item;
  }

  void Remove(T& item) {
    T* const previous = LinkOf(item).previous_;
    T* const next = LinkOf(item).next_;
    (previous != nullptr ? LinkOf(*previous).next_ : front_) = next;
    (next != nullptr ? LinkOf(*next).previous_ : back_) = previous;
  }

 private:
  static Link& LinkOf(T& item) { return item; }

  T* front_ = nullptr;
  T* back_ = nullptr;
};

}  // namespace stoa
