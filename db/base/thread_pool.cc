#include "db/base/thread_pool.h"

#include <pthread.h>

#include <utility>

namespace stoa {

std::thread StartThread(std::string name, absl::AnyInvocable<void()> body) {
  return std::thread(
      [name = std::move(name), body = std::move(body)]() mutable {
        pthread_setname_np(pthread_self(), name.c_str());
        body();
      });
}

ThreadPool::ThreadPool(std::string name, int max_threads)
    : name_(std::move(name)), max_threads_(max_threads) {}

void ThreadPool::Run(absl::AnyInvocable<void()> task) {
  const MutexLock lock(mu_);
  tasks_.push_back(std::move(task));
  if (tasks_.size() > idle_threads_ && threads_.size() < max_threads_ &&
      !stopping_) {
    threads_.push_back(StartThread(name_, [this] { Work(); }));
  }
  wake_.NotifyOne();
}

void ThreadPool::Shutdown() {
  std::vector<std::thread> threads;
  {
    const MutexLock lock(mu_);
    stopping_ = true;
    threads.swap(threads_);
    wake_.NotifyAll();
  }
  for (std::thread& thread : threads) thread.join();
}

void ThreadPool::Work() {
  while (true) {
    absl::AnyInvocable<void()> task;
    {
      const MutexLock lock(mu_);
      ++idle_threads_;
      while (tasks_.empty() && !stopping_) wake_.Wait(mu_);
      --idle_threads_;
      if (tasks_.empty()) return;
      task = std::move(tasks_.front());
      tasks_.pop_front();
    }
    task();
  }
}

}  // namespace stoa
