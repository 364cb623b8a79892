package io.belfry.server.run.process;

import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.NativeLong;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import com.sun.jna.ptr.IntByReference;
import java.util.Map;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** The functions of Linux's C library (glibc or musl) that the JDK does not offer. */
interface LibC extends Library {
  int ENOENT = 2;
  int EINTR = 4;
  int ENOEXEC = 8;
  short POSIX_SPAWN_SETSIGDEF = 4;
  short POSIX_SPAWN_SETSIGMASK = 8;
  int PR_SET_CHILD_SUBREAPER = 36;
  short POLLIN = 1;
  short POLLHUP = 16;
  long SIG_DFL = 0;
  long SIG_IGN = 1;

  /** Held here, because Java forgets the level of a logger that nothing refers to. */
  Logger JNA_LOG = Logger.getLogger("com.sun.jna");

  /** Strings go to it with one byte for each character, as {@link InheritedState} holds them. */
  static LibC load() {
    // JNA would log a stack trace before it throws the same failure.
    JNA_LOG.setLevel(Level.SEVERE);
    // Otherwise JNA starts ldconfig to find libraries. The C library is loaded already.
    System.setProperty("jna.platform.library.path", "");
    // For a user without an account, Java gives the home as "?", and JNA would make that folder.
    if (!System.getProperty("user.home").startsWith("/")) {
      System.getProperties().putIfAbsent("jna.tmpdir", System.getProperty("java.io.tmpdir"));
    }
    return Native.load(
        Platform.C_LIBRARY_NAME, LibC.class, Map.of(OPTION_STRING_ENCODING, "ISO-8859-1"));
  }

  int posix_spawnp(
      IntByReference pid,
      String file,
      Pointer actions,
      Pointer attributes,
      String[] arguments,
      String[] environment);

  int posix_spawn_file_actions_init(Pointer actions);

  int posix_spawn_file_actions_addclose(Pointer actions, int descriptor);

  int posix_spawn_file_actions_adddup2(Pointer actions, int from, int to);

  int posix_spawn_file_actions_destroy(Pointer actions);

  int posix_spawnattr_init(Pointer attributes);

  int posix_spawnattr_setflags(Pointer attributes, short flags);

  int posix_spawnattr_setsigmask(Pointer attributes, Pointer signals);

  int posix_spawnattr_setsigdefault(Pointer attributes, Pointer signals);

  int sigaction(int signal, Pointer action, @Nullable Pointer previous);

  Pointer signal(int signal, Pointer handler);

  int alarm(int seconds);

  int kill(int pid, int signal);

  int waitpid(int pid, IntByReference status, int options);

  int prctl(int option, Object... arguments);

  int pipe(int[] descriptors);

  int poll(Pointer requests, NativeLong count, int timeoutMs);

  NativeLong read(int descriptor, Pointer buffer, NativeLong size);

  int close(int descriptor);

  String strerror(int error);
}
