/** One server process: its whole configuration, and the order in which its parts start. */
@NullMarked
package io.belfry.server.node;

import org.jspecify.annotations.NullMarked;
