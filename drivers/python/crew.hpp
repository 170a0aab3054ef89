// Threads that stay awake between a batch's steps, since starting or waking one takes a good part
// of a step. Each prefers the share of its own number, which its cache holds.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <thread>
#include <vector>

namespace podium::python {

class Crew {
 public:
  // The caller is one of the threads.
  explicit Crew(std::size_t shares);
  ~Crew();
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;

  // Calls it once for each share, and then rethrows the lowest share's exception. The caller takes
  // the shares that no other thread has begun, so this works in a forked process too.
  void run(const std::function<void(std::size_t share)>& job);

 private:
  struct Share {
    std::atomic<std::uint32_t> taken_in_round = 0;
    std::exception_ptr thrown;
  };

  void serve(std::size_t share);
  void try_share(std::size_t share, std::uint32_t round);
  void dismiss();

  std::vector<Share> shares_;
  const std::function<void(std::size_t)>* job_ = nullptr;
  std::atomic<std::uint32_t> round_ = 0;
  std::atomic<std::size_t> unfinished_ = 0;
  std::atomic<bool> is_dismissed_ = false;
  pid_t process_;
  std::unique_ptr<std::vector<std::thread>> threads_ = std::make_unique<std::vector<std::thread>>();
};

}  // namespace podium::python
