package io.belfry.server.run.process;

import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * The program and all that it has started. They stay in the caller's process group, as without
 * {@code run}, so they cannot be signalled as a group. Guarded by {@link SupervisedProcess}'s lock.
 */
final class ProcessTree {
  /** A terminal sends these to each process in its foreground. */
  private static final List<String> FROM_TERMINAL = List.of("INT", "QUIT", "WINCH");

  private final ChildProcess program;
  private final List<ProcessHandle> unrelated;

  /** Processes seen since a stop signal. They are kept because an orphan may leave the tree. */
  private final Set<ProcessHandle> tracked = new LinkedHashSet<>();

  /** Processes that have had a stop signal which they do not ignore. */
  private final Set<ProcessHandle> signalled = new HashSet<>();

  /**
   * @param unrelated this process's children from before the program. A script that ends in {@code
   *     exec belfry run} leaves its own, such as a {@code tee} that waits for this process to end
   */
  ProcessTree(ChildProcess program, List<ProcessHandle> unrelated) {
    this.program = program;
    this.unrelated = unrelated;
  }

  void signalProgram(String signal) {
    ProcessHandle.of(program.pid()).ifPresent(process -> forward(signal, process));
  }

  /** Parents come first, so that a shell does not go on to its next command. */
  void stop(String signal) {
    for (ProcessHandle process : alive()) {
      if (!ProcessState.of(process).ignores(signal)) {
        signalled.add(process);
      }
      forward(signal, process);
    }
  }

  /**
   * Call it after a stop, once the program has ended. Sends SIGTERM to each orphan that the stop
   * missed: it started in that instant, or ignores SIGINT as a shell's background job does. What a
   * stopping process starts in order to clean up is left to it.
   *
   * @return whether any process is left
   */
  boolean stopOrphans() {
    List<ProcessHandle> alive = alive();
    for (ProcessHandle process : alive) {
      if (!signalled.contains(process) && process.parent().filter(alive::contains).isEmpty()) {
        List<ProcessHandle> descendants = process.descendants().toList();
        terminateOnce(process);
        descendants.forEach(this::terminateOnce);
      }
    }
    // A process may have started another and ended while the list was made. A second list shows it.
    return !alive.isEmpty() || !alive().isEmpty();
  }

  private void terminateOnce(ProcessHandle process) {
    if (signalled.add(process)) {
      program.send("TERM", process.pid());
    }
  }

  private void forward(String signal, ProcessHandle process) {
    // Ctrl-C has reached it already, and a second one tells many programs to stop without saving.
    if (!FROM_TERMINAL.contains(signal) || !ProcessState.of(process).inTerminalForeground()) {
      program.send(signal, process.pid());
    }
  }

  private List<ProcessHandle> alive() {
    ProcessHandle.current().descendants().forEach(tracked::add);
    for (ProcessHandle other : unrelated) {
      tracked.remove(other);
      other.descendants().forEach(tracked::remove);
    }
    tracked.removeIf(process -> ProcessState.of(process).ended());
    signalled.retainAll(tracked);
    return List.copyOf(tracked);
  }
}
