/** The commands that call a server, and how they find it. */
@NullMarked
package io.belfry.server.command.remote;

import org.jspecify.annotations.NullMarked;
