// Rank 0's part in a case. It is the client, through the session that every client has, and it
// stands at each server's door, where messages are opened and sealed.
#pragma once

#include <map>

#include "client/session.hpp"
#include "study/case.hpp"

namespace octopir {

class Examiner {
 public:
  using Queries = std::vector<std::vector<Query>>;  ///< [server][query]

  /// Reads the blocks that the case's targets lie in. The case and the hint outlive this.
  Examiner(const Case& job, ByteView hint);

  /// Asks for these of the case's targets, and gives what the servers find in the messages.
  Queries ask(Range which);

  /// Seals the servers' replies for the client, and compares what it decodes with the database.
  LookupResults finish(Retrieval::AllReplies replies);

  /// The client's own time in the last of each.
  double query_seconds() const { return query_seconds_; }
  double decode_seconds() const { return decode_seconds_; }

 private:
  void compare(LookupResults& results) const;

  const Case& job_;
  Session session_;
  std::map<u64, Digest> truths_;  ///< of blocks, by number

  std::optional<Inquiry> inquiry_;
  std::vector<Wire::Order> orders_;  ///< without their queries' bytes
  double query_seconds_ = 0;
  double decode_seconds_ = 0;
};

}  // namespace octopir
