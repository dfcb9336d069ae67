"""`traceviz record`: a proxy in front of an Agent Client Protocol agent, and its recorder.

They are two processes, so that nothing the recorder does can delay or end the agent:

    client <-> proxy (proxy, pump) <-> agent
                 | frames
               recorder (__main__, connection, session and its trackers, routing)
"""
