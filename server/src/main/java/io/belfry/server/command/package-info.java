/** The commands that run on this machine alone. */
@NullMarked
package io.belfry.server.command;

import org.jspecify.annotations.NullMarked;
