package io.belfry.server.run.process;

import com.sun.jna.Memory;
import com.sun.jna.Pointer;
import com.sun.jna.ptr.IntByReference;
import io.belfry.server.support.Signals;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Starts a program with exactly the {@link InheritedState}. {@link ProcessBuilder} cannot: it
 * passes on the JVM's signal mask, closes other descriptors, and changes bytes that are not text.
 *
 * @param replaced descriptors of the program, each with the one of this process to put in its place
 */
record PosixSpawn(LibC libc, InheritedState caller, Map<Integer, Integer> replaced) {
  /** Larger than any of the C library's structures that are used here. */
  private static final int STRUCT_BYTES = 1024;

  /** Another thread may open a few files between the listing and the start. */
  private static final int SPARE_DESCRIPTORS = 16;

  /** The JVM cannot ignore the first four even briefly, and the last would lose the exit status. */
  private static final List<String> NEVER_IGNORED = List.of("SEGV", "BUS", "FPE", "ILL", "CHLD");

  /** Returns the process id. */
  long start(List<String> command) throws StartException {
    libc.prctl(LibC.PR_SET_CHILD_SUBREAPER, 1L, 0L, 0L, 0L);
    libc.sigaction(Signals.number("CHLD"), action(LibC.SIG_DFL), null);
    List<String> arguments = new ArrayList<>(InheritedState.rawArguments(command));
    var pid = new IntByReference();
    int error = spawn(pid, arguments);
    if (error == LibC.ENOEXEC) {
      // A script with no "#!" line, which a shell would run itself.
      arguments.addAll(0, List.of("/bin/sh", "-c", "exec \"$0\" \"$@\""));
      error = spawn(pid, arguments);
    }
    if (error != 0) {
      throw new StartException(InheritedState.toText(libc.strerror(error)), error == LibC.ENOENT);
    }
    caller.descriptors().stream()
        .filter(own -> !replaced.containsKey(own))
        .forEach(this::closeOwnCopy);
    return pid.getValue();
  }

  private int spawn(IntByReference pid, List<String> arguments) {
    Memory attributes = struct();
    libc.posix_spawnattr_init(attributes);
    libc.posix_spawnattr_setflags(
        attributes, (short) (LibC.POSIX_SPAWN_SETSIGMASK | LibC.POSIX_SPAWN_SETSIGDEF));
    libc.posix_spawnattr_setsigmask(attributes, signalSet(caller.blocked()));
    libc.posix_spawnattr_setsigdefault(attributes, signalSet(~caller.ignored()));
    Memory actions = descriptorActions();
    Map<Integer, Memory> handlers = ignoreCallersSignals();
    try {
      return libc.posix_spawnp(
          pid,
          arguments.get(0),
          actions,
          attributes,
          arguments.toArray(String[]::new),
          caller.environment().toArray(String[]::new));
    } finally {
      handlers.forEach((signal, handler) -> libc.sigaction(signal, handler, null));
      libc.posix_spawn_file_actions_destroy(actions);
    }
  }

  /** A new process ignores a signal only if its parent does. Returns the handlers to put back. */
  private Map<Integer, Memory> ignoreCallersSignals() {
    List<Integer> never = NEVER_IGNORED.stream().map(Signals::number).toList();
    Map<Integer, Memory> handlers = new HashMap<>();
    for (int signal = 1; signal <= Long.SIZE; signal++) {
      if (Signals.contains(caller.ignored(), signal) && !never.contains(signal)) {
        Memory previous = struct();
        if (libc.sigaction(signal, action(LibC.SIG_IGN), previous) == 0) {
          handlers.put(signal, previous);
        }
      }
    }
    return handlers;
  }

  private Memory descriptorActions() {
    String[] open = Objects.requireNonNullElse(new File("/proc/self/fd").list(), new String[0]);
    int highest = Arrays.stream(open).mapToInt(Integer::parseInt).max().orElse(0);
    Memory actions = struct();
    libc.posix_spawn_file_actions_init(actions);
    replaced.forEach((to, from) -> libc.posix_spawn_file_actions_adddup2(actions, from, to));
    for (int descriptor = 0; descriptor <= highest + SPARE_DESCRIPTORS; descriptor++) {
      if (!caller.descriptors().contains(descriptor)) {
        libc.posix_spawn_file_actions_addclose(actions, descriptor);
      }
    }
    return actions;
  }

  /** So that the other end of a pipe notices when the program closes it. Warnings need stderr. */
  private void closeOwnCopy(int descriptor) {
    try {
      // Java puts /dev/null in the place of a standard stream that it closes.
      switch (descriptor) {
        case 0 -> new FileInputStream(FileDescriptor.in).close();
        case 1 -> System.out.close();
        case 2 -> {}
        default -> libc.close(descriptor);
      }
    } catch (IOException ignored) {
      // The descriptor stays open until run exits.
    }
  }

  private static Memory action(long handler) {
    Memory action = struct();
    action.setPointer(0, Pointer.createConstant(handler));
    return action;
  }

  private static Memory signalSet(long signals) {
    Memory set = struct();
    set.setLong(0, signals);
    return set;
  }

  private static Memory struct() {
    var memory = new Memory(STRUCT_BYTES);
    memory.clear();
    return memory;
  }
}
