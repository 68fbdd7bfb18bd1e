// What an operator asks of a server by signal. Any rank may be sent one, and only the leader's
// count.
#pragma once

namespace octopir {

/// SIGUSR1 asks for a stop. SIGHUP asks for a reload, and so does SIGUSR2, which mpirun forwards.
void hear_requests();

/// SIGTERM and SIGINT ask for a stop too, where they ended the process. A second SIGINT still does.
void hear_interruptions();

bool stop_requested();
bool reload_requested();

/// A reload is about to open the file, and so meets the requests made until now.
void clear_reload_request();

}  // namespace octopir
