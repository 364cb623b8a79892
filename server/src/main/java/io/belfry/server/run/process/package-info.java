/** Starts and supervises a program: its signals, children, progress and exit. Reports nothing. */
@NullMarked
package io.belfry.server.run.process;

import org.jspecify.annotations.NullMarked;
