/** Opens and checks the stores of Push: the log, presence and the sources of inlets. */
@NullMarked
package io.belfry.server.push.store;

import org.jspecify.annotations.NullMarked;
