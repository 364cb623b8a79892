/** The commands that need no running server: they start one, prepare one, or run a program. */
@NullMarked
package io.belfry.server.command;

import org.jspecify.annotations.NullMarked;
