/** The client for every HTTP call that the server makes, and the parser for its URLs. */
@NullMarked
package io.belfry.http;

import org.jspecify.annotations.NullMarked;
