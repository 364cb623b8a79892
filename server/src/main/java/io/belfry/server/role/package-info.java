/** The interface through which a process runs Watch and Push, and what it gives them. */
@NullMarked
package io.belfry.server.role;

import org.jspecify.annotations.NullMarked;
